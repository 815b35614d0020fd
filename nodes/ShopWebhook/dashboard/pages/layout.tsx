import type { ComponentChildren, VNode } from 'preact';

import { STYLE } from '../reply';
import { MAX_QUERY_LENGTH } from '../search';
import { link, type Visit } from '../visit';

interface Props {
	visit: Visit;
	title: string;
	/** Beside the heading. */
	badges?: VNode;
	/** The page shows something that will have moved on in a moment. */
	reloads?: boolean;
	children: ComponentChildren;
}

export function Layout({ visit, title, badges, reloads, children }: Props): VNode {
	const { words } = visit;
	return (
		<html lang={words.code}>
			<head>
				<meta charset="utf-8" />
				<meta name="viewport" content="width=device-width, initial-scale=1" />
				{reloads && <meta http-equiv="refresh" content="2" />}
				<title>{`${title} · ${words.title}`}</title>
				<link rel="icon" href="data:," />
				<style dangerouslySetInnerHTML={{ __html: STYLE }} />
			</head>
			<body>
				<a class="skip" href="#main">
					{words.skip}
				</a>
				<header>
					<nav>
						<strong>{words.title}</strong>
						<a href={link()}>{words.overview.title}</a>
						<a href={link({ view: 'events' })}>{words.search.title}</a>
					</nav>
					<form role="search">
						<input
							type="search"
							name="q"
							value={visit.query.get('q') ?? ''}
							maxLength={MAX_QUERY_LENGTH}
							aria-label={words.search.label}
							placeholder={words.search.label}
						/>
						<button class="primary">{words.search.submit}</button>
					</form>
				</header>
				<main id="main">
					<div class="row">
						<h1>{title}</h1>
						{badges}
					</div>
					{children}
				</main>
				<footer>
					{words.timesIn(visit.now.zoneName ?? '')} {words.loggedIn(visit.user, visit.readOnly)}
				</footer>
			</body>
		</html>
	);
}
