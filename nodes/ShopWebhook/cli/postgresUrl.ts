import type { PostgresConfig } from '../inbox/drivers/postgres';

/** Nothing if the variable is not set. No message quotes it, since it holds a password. */
export function postgresFrom(env: NodeJS.ProcessEnv): PostgresConfig | undefined {
	const given = env.SHOP_WEBHOOK_POSTGRES?.trim();
	if (!given) return undefined;
	if (!/^postgres(ql)?:\/\/[^/]+\/[^?]/.test(given) || !URL.canParse(given))
		throw new Error(
			'SHOP_WEBHOOK_POSTGRES must be like postgres://user:password@host:5432/database',
		);
	const url = new URL(given);
	return {
		host: url.hostname.replace(/^\[|\]$/g, ''),
		port: Number(url.port || 5432),
		database: decodeURIComponent(url.pathname.slice(1)),
		user: decodeURIComponent(url.username),
		password: decodeURIComponent(url.password),
		schema: url.searchParams.get('schema') ?? undefined,
		tls: (url.searchParams.get('sslmode') ?? 'disable') !== 'disable',
	};
}
