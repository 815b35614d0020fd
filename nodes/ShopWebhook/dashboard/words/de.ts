import { counted } from '../../basics/text';
import { deComparison } from './deComparison';
import { deLife } from './deLife';
import { deRepairs, goOn } from './deRepairs';
import { deShop } from './deShop';
import type { en } from './en';
import { faultIn } from './faults';

const ASK = 'Sagen Sie der Person Bescheid, die n8n betreut.';
const SENDER = 'Prüfen Sie, ob die Zugangsdaten den richtigen Absender nennen.';
const LOGIN = 'Tragen Sie im Shop und in den Zugangsdaten dieselbe zusätzliche Anmeldung ein.';
const LINE = 'Prüfen Sie den Proxy und die Verbindung des Shops.';

const inPlainWords = faultIn({
	timeout: 'Es kam nicht rechtzeitig eine Antwort',
	unreachable: 'Die Gegenseite war nicht erreichbar',
	broken: 'Die Verbindung brach ab',
	insecure: 'Es kam keine sichere Verbindung zustande',
	other: 'Ein Fehler ohne Erklärung',
	status: (code) => `Fehler ${code}`,
});

export const de: typeof en = {
	code: 'de',
	fault: inPlainWords,
	problems: {
		foreign: () =>
			`Diese Bestellungen gehören zu einem anderen n8n. Dieses führt keine davon aus. ${ASK}`,
		cannotStart: () =>
			`Bestellungen werden gespeichert, aber eine Einstellung des Triggers verhindert, dass sie laufen. ${ASK}`,
		unattended: ({ open }) =>
			`Bestellungen werden nicht verarbeitet; ${counted(open, 'Meldung ist', 'Meldungen sind')} offen. Der Workflow ist nicht veröffentlicht, oder n8n läuft nicht vollständig. ${ASK}`,
		silentReceiver: () =>
			`Der Empfänger läuft nicht. Zustellungen des Shops können daher scheitern. ${ASK}`,
		refusals: ({ count }) =>
			`Zuletzt ${count === 1 ? 'wurde eine Zustellung' : `wurden ${count} Zustellungen`} abgewiesen. Geht das so weiter, sendet der Shop vielleicht nichts mehr. Die Ursache steht unter „Abgewiesene Zustellungen“.`,
		lost: ({ count }) =>
			`In der letzten Stunde ${count === 1 ? 'wurde eine Zustellung' : `wurden ${count} Zustellungen`} abgewiesen, und dieser Shop sendet nichts erneut. Gleichen Sie die letzten Bestellungen mit dem Shop ab. ${ASK}`,
		senderError: () =>
			`Der Shop hat Fehlermeldungen statt Bestellungen gesendet. Gleichen Sie die letzten Bestellungen mit dem Shop ab. ${ASK}`,
		gap: ({ from, to }, time) =>
			`Von ${time(from)} bis ${time(to)} hat niemand die Zustellungen des Shops angenommen, deshalb können Bestellungen fehlen. Vergleichen Sie diese Zeit mit dem Shop, und prüfen Sie, ob er wieder sendet.`,
		noFetching: () => `Der Shop lässt sich nicht nach Bestellungen fragen, die nie ankamen. ${ASK}`,
		noUpkeep: () => `Die Webhooks des Shops lassen sich nicht pflegen. ${ASK}`,
		webhook: ({ topic, state }) =>
			`Der Webhook des Shops für „${topic}“ ist ${deShop.states[state]}. ${ASK}`,
		rewired: () =>
			`Nach einer Änderung am Workflow nähmen manche Bestellungen den falschen Weg. Darum warten sie. ${ASK}`,
		mayNotLoad: () =>
			`Das nächste große Update von n8n würde all dies stoppen, solange N8N_UNVERIFIED_PACKAGES_ENABLED nicht auf true steht. ${ASK}`,
		mismatch: () =>
			`Die Ausgänge des Triggers sind für eine andere Art von Shop. Bestellungen laufen daher vielleicht nicht. ${ASK}`,
		ignored: ({ name }) =>
			`Meldungen wie „${name}“ laufen nicht, weil der Workflow keine Schritte dafür hat. ${ASK}`,
		thinEvents: () => `Stripe sendet seine Meldungen ohne Daten, darum wird nichts gebucht. ${ASK}`,
		down: ({ stepName, since, fault, waiting }, time) =>
			`Der Schritt „${stepName}“ ist seit ${time(since)} ausgefallen (${inPlainWords(fault)}). ${waiting > 0 ? counted(waiting, 'Meldung wartet', 'Meldungen warten') : 'Neue Bestellungen warten'} darauf. Danach geht es von selbst weiter.`,
		failed: ({ count }) =>
			`${counted(count, 'Meldung des Shops ist fehlgeschlagen und braucht', 'Meldungen des Shops sind fehlgeschlagen und brauchen')} eine Entscheidung.`,
		paused: () =>
			'Die Verarbeitung ist angehalten. Bestellungen werden gespeichert, aber nicht ausgeführt.',
		onlyPayments: () => `Zahlungen kommen an, laufen aber wegen einer Einstellung nicht. ${ASK}`,
		restored: () =>
			'Die gespeicherten Bestellungen stammen aus einer Sicherung, deshalb ist die Verarbeitung angehalten. Vergleichen Sie die Bestellungen seit dieser Sicherung im Shop mit denen im ERP. Starten Sie dann wieder.',
		behindCounter: () =>
			`Dieses n8n wurde auf einen früheren Stand zurückgesetzt, oder anderswo läuft eine Kopie. Darum ist die Verarbeitung angehalten. ${ASK} Beantworten Sie dann die Frage jeder fehlgeschlagenen Bestellung, und drücken Sie „Wieder starten“.`,
		question({ question }) {
			if (question.kind === 'newAddress')
				return `n8n läuft jetzt unter ${question.to}, vorher unter ${question.from}. Es kann eine Kopie sein. Darum warten die offenen Bestellungen, und keine wird abgeholt.`;
			if (question.kind === 'otherN8n')
				return 'Ein anderes n8n hat die Bestellungen dieses Shops übernommen. In diesem läuft nichts, bis jemand sagt, wofür es da ist.';
			return question.kind === 'sameShop'
				? `Ein anderer Workflow („${question.path}“) ist mit demselben Shop verbunden. In diesem läuft nichts, bis jemand sagt, wofür er da ist.`
				: `Bestellungen kommen von ${question.shop}, Ihr Shop ist aber ${question.known}. Es kann eine Testkopie sein, darum warten sie.`;
		},
		lostInbox: ({ since }, time) =>
			`Alles, was hier vor ${time(since)} gespeichert war, ist weg. Bestellungen, die damals offen waren, werden nicht gebucht und erscheinen hier nicht. Vergleichen Sie die Bestellungen bis dahin im Shop mit denen im ERP. ${ASK}`,
		differences: ({ comparison: { differences } }) =>
			`Der letzte Abgleich mit dem ERP fand ${counted(differences, 'Abweichung', 'Abweichungen')}.`,
		troubled: ({ stepName, total, isRefused }) =>
			`${counted(total, 'Meldung des Shops kam', 'Meldungen des Shops kamen')}${stepName ? ` beim Schritt „${stepName}“` : ''} nicht weiter. ${isRefused ? 'Das braucht eine Entscheidung.' : 'Es folgt ein neuer Versuch.'}`,
		overdue: ({ minutes }) => `Eine Meldung des Shops wartet seit ${minutes} Minuten.`,
		longRun: ({ minutes }) => `Eine Meldung des Shops läuft seit ${minutes} Minuten. ${ASK}`,
		storm: () =>
			`Die meisten Zustellungen der letzten Stunde waren doppelt oder wurden abgewiesen. ${ASK}`,
		noErrorWorkflow: () =>
			`Der Workflow hat keinen Fehler-Workflow. Schlägt eine Bestellung fehl, wird niemand benachrichtigt. ${ASK}`,
	},
	verdicts: {
		stored: ['Empfangen und gespeichert'],
		duplicate: ['Erneut empfangen und als doppelt erkannt'],
		ignored: ['Empfangen und gespeichert, ohne zu laufen'],
		ping: ['Ein Ping des Shops'],
		editor: ['Ein Test im Editor'],
		broken: ['Unterwegs abgebrochen', LINE],
		unreadable: ['Signiert, aber nicht lesbar', 'Stellen Sie den Shop auf JSON in UTF-8 ein.'],
		signatureMissing: [
			'Nicht signiert',
			`Meist ein Fremder und harmlos. Falls es der Shop ist: ${SENDER}`,
		],
		signatureMalformed: [
			'In unbekannter Form signiert',
			`${SENDER} Das Log von n8n sagt, ob Kodierung oder Präfix falsch sind.`,
		],
		senderUnsupported: [
			'Von einem Absender, der sich nicht prüfen lässt',
			'Das behebt keine Einstellung. Das Log von n8n nennt den Absender.',
		],
		signatureWrong: [
			'Falsche Signatur',
			'Falls es der Shop ist: Kopieren Sie das Secret des Shops noch einmal in die Zugangsdaten.',
		],
		outsideWindow: [
			'Zu einer anderen Zeit signiert',
			'Stellen Sie die Uhren beider Server richtig.',
		],
		authenticationMissing: ['Zusätzliche Anmeldung fehlt', LOGIN],
		authenticationWrong: ['Zusätzliche Anmeldung falsch', LOGIN],
		unknownEndpoint: ['Unbekannte Adresse', 'Prüfen Sie die URL im Shop.'],
		stalled: ['Zu langsam', LINE],
		replayed: [
			'Eine alte Anfrage, erneut gesendet',
			'Nichts zu tun: Eine echte Meldung kommt beim nächsten Versuch an.',
		],
		tooLarge: ['Zu groß', 'Erhöhen Sie N8N_PAYLOAD_SIZE_MAX in n8n.'],
		overloaded: ['Zu viele Meldungen warten', 'Finden Sie heraus, warum sie nicht fertig werden.'],
		crowded: [
			'Zu viele große Zustellungen auf einmal',
			'Nichts zu tun, wenn der Shop sie erneut sendet.',
		],
		credentialUnusable: [
			'Die Zugangsdaten sind unvollständig',
			'Öffnen und ergänzen Sie sie in n8n.',
		],
		inboxUnavailable: [
			'Konnte nicht gespeichert werden',
			'Prüfen Sie Festplatte oder Datenbank. Das Log nennt die Ursache.',
		],
	},
	reasons: {
		unanswered: (step) =>
			`${step} bekam keine klare Antwort und hat vielleicht gewirkt. Darum wird nichts wiederholt, bis Sie es sagen.`,
		partlyDone: (step) =>
			`${step} hat vielleicht alles erledigt, vielleicht einen Teil oder gar nichts.`,
		stopped: () => 'Jemand hat die Ausführung in n8n gestoppt.',
		unknown: () => 'Es ist nicht bekannt, wie weit es kam. Jeder Schritt kann gewirkt haben.',
		misfit: () => `Mit dem Workflow, wie er jetzt ist, kann es nicht weitergehen. ${ASK}`,
		differs: (step) =>
			`${step} hat etwas gebucht, das der Workflow jetzt anders oder gar nicht senden würde. Darum hat die Bestellung dort angehalten.`,
		gaveUp: (step) =>
			`${step} schlug fehl, bis die Zeit für neue Versuche um war. Beim Fortsetzen läuft nichts doppelt.`,
		unopened: () =>
			'Zu dieser Bestellung kam keine Zahlung, darum ist sie nicht gebucht. Wurde sie bezahlt, holen Sie sie vom Shop ab. Setzen Sie nur fort, wenn das ERP sie hat.',
		overtaken: (step) =>
			`Während des Wartens hat sich die Bestellung im Shop geändert. ${step} würde wieder ins ERP schreiben, vielleicht Überholtes. Setzen Sie fort, um es zu senden, oder markieren Sie es als erledigt.`,
		never: (step) =>
			`${step} schlug fehl, und neue Versuche sind abgeschaltet. Beim Fortsetzen läuft nichts doppelt.`,
	},
	title: 'Shop Webhook',
	skip: 'Zum Inhalt springen',
	timesIn: (zone) => `Alle Zeiten in ${zone}.`,
	loggedIn: (user, readOnly) => `Angemeldet als ${user}${readOnly ? ', nur zum Lesen' : ''}.`,
	unnamed: 'Meldung ohne Namen',
	test: 'Test',
	step: (name) => (name ? `Der Schritt „${name}“` : 'Die Ausführung'),
	states: {
		failed: 'Fehlgeschlagen',
		stuck: 'Hängt',
		underWay: 'In Arbeit',
		pending: 'Ausstehend',
		waiting: 'Wartet',
		running: 'Läuft',
		ignored: 'Nicht ausgeführt',
		erased: 'Gelöscht',
		done: 'Erledigt',
		tested: 'Nur ein Test',
		earlier: 'Kam früher',
	},
	refused: {
		publicHost:
			'Unter dem Hostnamen für den Shop gibt es das Dashboard nicht. Öffnen Sie es unter dem des n8n-Editors.',
		login: 'Melden Sie sich an, um das Dashboard zu sehen.',
		wait: (seconds) =>
			`Zu viele falsche Anmeldungen. Versuchen Sie es in ${counted(seconds, 'Sekunde', 'Sekunden')} wieder.`,
		unavailable: `Das Dashboard erreicht seinen Speicher oder seine Zugangsdaten nicht. Das Log von n8n nennt den Grund. ${ASK}`,
		readOnly: 'Dieses Dashboard ist nur zum Lesen.',
		badForm: 'Das Formular kam unvollständig an oder ist zu lang. Nichts wurde geändert.',
		otherSite:
			'Diese Anfrage kam nicht von einer aktuellen Seite des Dashboards. Nichts wurde geändert. Öffnen Sie die Seite neu.',
	},
	notFound: {
		title: 'Nicht gefunden',
		text: 'Diese Bestellung gibt es hier nicht. Vielleicht wurde sie schon aufgeräumt.',
	},
	overview: {
		title: 'Übersicht',
		verdicts: {
			well: 'Alles in Ordnung. Bestellungen kommen an und werden gebucht.',
			noneYet: 'Alles in Ordnung, aber noch ist keine Bestellung angekommen.',
			someStopped: 'Bestellungen kommen an und werden gebucht, aber einige sind stehen geblieben.',
			booksDiffer: 'Bestellungen kommen an, aber das ERP kann vom Shop abweichen.',
			someLost: 'Bestellungen können verloren gegangen sein.',
			notBooked: 'Bestellungen kommen an, werden aber nicht gebucht.',
			notArriving: 'Bestellungen kommen vielleicht nicht an.',
		},
		noEndpoint:
			'Noch kein Trigger nutzt diese Zugangsdaten und diese Inbox. Veröffentlichen Sie den Workflow des Triggers, und wählen Sie im Dashboard beides genauso.',
		today: 'Heute',
		orders: 'Bestellungen',
		events: 'Meldungen',
		now: 'Jetzt offen',
		open: 'Offen',
		refused: 'Abgewiesen',
		day: 'Letzte 24 Stunden',
		week: 'Letzte 7 Tage',
		needsPerson: 'Braucht eine Entscheidung',
		stuck: 'Hängt',
		showAll: 'Alle zeigen',
		showAllThatAre: { failed: 'Alle fehlgeschlagenen zeigen', stuck: 'Alle hängenden zeigen' },
		refusals: 'Abgewiesene Zustellungen, letzte 24 Stunden',
		endpoints: 'Endpunkte',
		lastDelivery: (time) => (time ? `Letzte Zustellung: ${time}` : 'Noch keine Zustellung'),
		pausedBy: (paused, by, time) =>
			`${paused ? 'Angehalten' : 'Wieder gestartet'} von ${by}, ${time}`,
		pausedInWorkflow:
			'Im Workflow angehalten. Wer n8n betreut, muss dort „Pause Processing“ ausschalten.',
		pause: 'Anhalten',
		pauseEffect:
			'Bestellungen kommen weiter an und bleiben erhalten. Gebucht wird aber keine, bis jemand „Wieder starten“ drückt.',
		unpause: 'Wieder starten',
	},
	search: {
		title: 'Bestellungen',
		label: 'Nummer oder Text',
		submit: 'Suchen',
		filters: 'Filter',
		apply: 'Anwenden',
		any: 'Alle',
		only: 'Zeigen',
		match: 'Suchart',
		status: 'Status',
		name: 'Name der Meldung',
		endpoint: 'Endpunkt',
		from: 'Von',
		to: 'Bis',
		matches: {
			'': 'Zuerst Bestellnummer',
			erpId: 'IDs im ERP',
			whole: 'Ganze Werte in allen Daten',
			loose: 'Auch Wortteile',
		},
		invalid: 'Die Suche ist zu lang, oder ein Filter ist ungültig. Es wurde nicht gesucht.',
		byReference: 'Gefunden über Bestellnummer oder Schlüssel.',
		searchErpIds: 'In den IDs im ERP suchen',
		searchBodies: 'In allen Daten danach suchen',
		searchLoosely: 'Auch Teile von Wörtern und Zahlen finden',
		none: 'Keine Treffer.',
		noneYet: 'Bisher keine Treffer.',
		noneMore: 'Keine weiteren Treffer.',
		notProof:
			'Das beweist nicht, dass es nie gesendet wurde. Gelöschte und alte Bestellungen haben keine Daten mehr, und abgewiesene Zustellungen werden nicht gespeichert.',
		unreadable: (time, key) =>
			`Eine Zustellung vom ${time} enthält es, war aber nicht lesbar und lief nie. Ihr Schlüssel: ${key}`,
		matchedIn: 'Gefunden in',
		inKey: 'Schlüssel',
		inOrder: 'Bestellnummer',
		inData: 'den Daten',
		full: 'Es kann weitere Treffer geben.',
		late: (time) => `Die Suche ist noch nicht fertig: Sie reicht bisher zurück bis ${time}.`,
		next: 'Nächste Seite',
		goOn: 'Weitersuchen',
		resumed: (count) =>
			count > 0 ? `${goOn(count)} weiter.` : 'Es wartete nichts mehr darauf, weiterzulaufen.',
	},
	event: {
		says: {
			pending: 'Es ist als Nächstes an der Reihe.',
			paused: 'Es wartet, weil die Verarbeitung angehalten ist.',
			order: 'Es wird zurückgehalten, bis das Frühere zu dieser Bestellung erledigt ist.',
			opening: 'Es wartet auf die Bestellung selbst, die noch nicht angekommen ist.',
			loop: `Es wartet, weil der Workflow bei jeder Änderung in den Shop schreibt und so die nächste auslöst. ${ASK}`,
			answer: 'Es wartet, bis jemand die Frage in der Übersicht beantwortet hat.',
			counter: 'Es wurde gerade vom Shop abgeholt und läuft in wenigen Sekunden.',
			sameSale: `Es wartet, weil dieser Verkauf schon gebucht ist und es ihn noch einmal buchen würde. ${ASK}`,
			behindLookUp: (step) =>
				`${step} ist so verbunden, dass er nie laufen würde. Darum wartet dies. ${ASK}`,
			shopAway:
				'Der Shop ließ sich nicht nach den Positionen dieser Erstattung fragen. Es folgt ein neuer Versuch.',
			sameId:
				'Der Shop hat diese Nummer schon für eine andere Bestellung verwendet. Suchen Sie im ERP nach Kunde und Summe, nicht nach der Nummer.',
			cancelled: 'Es lief nicht, weil die Bestellung storniert wurde, bevor etwas gebucht war.',
			outdated: 'Es lief nicht, weil schon eine neuere Fassung der Bestellung angekommen war.',
			unchanged: 'Es lief nicht, weil sich an der Bestellung nichts geändert hatte.',
			replaced: 'Es lief nicht, weil die Bestellung in ihrer neuesten Fassung gebucht wurde.',
			earlier: 'Es lief nicht, weil es geschah, bevor der Workflow Schritte dafür hatte.',
			undated:
				'Es lief nicht, weil es vielleicht geschah, bevor der Workflow Schritte dafür hatte. Fehlt es im ERP, starten Sie es neu.',
			discarded: 'Es lief nicht, weil jemand die Bestellungen dieses Shops verwerfen lässt.',
			turn: 'Es wartet auf eine andere Meldung derselben Bestellung.',
			otherOrder: 'Es wartet, bis die Bestellungen vor ihm durch sind.',
			step: (step) =>
				`${step} ist ausgefallen. Sobald er wieder geht, läuft die Bestellung von selbst weiter.`,
			stuck: (step) => `${step} schlug fehl. Es folgt ein neuer Versuch, und nichts läuft doppelt.`,
			refused: (step) =>
				`${step} wurde abgelehnt. Korrigieren Sie die Bestellung, oder beheben Sie es im ERP und setzen Sie fort. Nichts läuft doppelt.`,
			error: (step) =>
				`${step} brach mit einem Fehler ab, den Warten selten behebt. Korrigieren Sie die Bestellung, oder beheben Sie die Ursache und setzen Sie fort. Nichts läuft doppelt.`,
			lookingUp: (step) =>
				`${step} bekam keine klare Antwort. Der Workflow fragt im ERP nach, ob gebucht wurde, und läuft dann von selbst weiter.`,
			rewired: `Es wartet, weil eine Änderung am Workflow es auf den falschen Weg schicken würde. ${ASK}`,
			senderError: `Der Shop hat eine Fehlermeldung statt einer Bestellung gesendet. Darum lief nichts. ${ASK}`,
			running: 'Es läuft gerade.',
			waiting: 'Der Workflow wartet planmäßig und läuft von selbst weiter.',
			restored: 'Es stammt aus einer Sicherung und ist seitdem vielleicht gelaufen.',
			forgotten:
				'Diese Bestellung stammt vielleicht aus einer Zeit, von der nichts gespeichert ist. Sie kann schon gebucht sein.',
			ignored: 'Es lief nicht, weil der Workflow keine Schritte dafür hat.',
			draft: 'Es lief nicht, weil es einen Warenkorb zeigt, der noch nicht bestellt war.',
			unpaid:
				'Es lief nicht, weil Bestellungen erst laufen, wenn sie bezahlt sind, und es keine bezahlte Bestellung brachte.',
			again: 'Es lief nicht, weil der Shop das schon gemeldet hatte.',
			erased: 'Es wurde empfangen, und seine Daten wurden gelöscht.',
			done: 'Der Workflow ist bis zum Ende gelaufen.',
			byHand: 'Jemand hat es als erledigt markiert.',
			tested: 'Der Shop hat dies als Test gesendet. Es ist keine echte Bestellung.',
		},
		answer: 'Antwort der Gegenseite',
		detail: 'Für die Person, die n8n betreut',
		technical: 'Für die Person, die n8n betreut (auf Englisch)',
		shownAbove: 'hier gezeigt',
		stillOpen: (name) => `Noch offen: ${name}`,
		nextTry: 'Nächster Versuch',
		received: 'Empfangen',
		key: 'Schlüssel',
		shop: 'Shop',
		endpoint: 'Endpunkt',
		name: 'Name der Meldung',
		sentAs: 'Gesendet als',
		sources: { imported: 'Von einem Workflow importiert', fetched: 'Vom Shop abgeholt' },
		history: 'Verlauf',
		earlierAttempts: (count) =>
			`${counted(count, 'früherer Versuch wird', 'frühere Versuche werden')} nicht gezeigt.`,
		attempt: (number) => `Versuch ${number}`,
		attempts: {
			running: 'läuft',
			succeeded: 'erfolgreich',
			failed: 'fehlgeschlagen',
			waiting: 'begann zu warten',
			held: 'hielt vor einem Schritt an',
			crashed: 'n8n stürzte ab',
			timedOut: 'Zeit abgelaufen',
			stopped: 'von jemandem gestoppt',
			misfit: 'konnte nicht weitergehen',
			waitLost: 'endete beim Warten',
			unknown: 'Ausgang unbekannt',
			ignored: 'keine Schritte dafür',
			shopAway: 'der Shop ließ sich nicht fragen',
		},
		steps: {
			finished: 'fertig',
			failed: 'fehlgeschlagen',
			continued: 'fehlgeschlagen, der Lauf ging weiter',
			refreshed: 'gefahrlos wiederholt',
			skipped: 'übersprungen',
			running: 'läuft',
			cutOff: 'abgebrochen',
		},
		lookedUp: {
			found: 'Die Nachfrage hat es im ERP gefunden.',
			absent: 'Die Nachfrage fand zum zweiten Mal nichts. Darum wird es erneut gesendet.',
			resend:
				'Es wird mit demselben Schlüssel erneut gesendet. Daran erkennt das ERP, ob es das schon hat.',
			open: 'Später wird noch einmal nachgefragt.',
			unclear: 'Die Nachfrage brachte keine Klarheit.',
		},
		execution: (id) => `Ausführung ${id} in n8n`,
		copies:
			'Die Kopien in diesen Ausführungen erreicht das Löschen nicht. Sie bleiben in n8n, bis jemand sie dort löscht:',
		repaired: {
			resume: (by) => `Fortgesetzt von ${by}`,
			skip: (by) => `Laut ${by} ist es im ERP`,
			repeat: (by) => `Laut ${by} ist es nicht im ERP`,
			retract: (by) => `Laut ${by} ist es doch nicht im ERP`,
			correct: (by) => `Korrigiert von ${by}`,
			correctEntry: (by) => `${by} hat die Eingabe korrigiert`,
			acceptChanges: (by) => `${by} hat es fortgesetzt; das Gebuchte bleibt, wie es ist`,
			takeNewer: (by) => `${by || 'Der Trigger'} hat die neuere Fassung des Shops übernommen`,
			callOff: (by) => `${by || 'Der Trigger'} hat es geschlossen, weil der Shop storniert hat`,
			markDone: (by) => `Als erledigt markiert von ${by}`,
			replay: (by) => `Neu begonnen von ${by}`,
			erase: (by) => `Gelöscht von ${by}`,
		},
		sameOrder: 'Alle Meldungen des Shops zu dieser Bestellung',
		body: 'Was der Shop gesendet hat',
		corrected: 'Die korrigierten Daten',
		noBody:
			'Die Daten sind weg: Sie wurden gelöscht oder sind älter, als der Trigger sie aufbewahrt.',
		bodyCut: 'Nur der Anfang wird gezeigt. Der Knoten Shop Webhook in n8n liefert alles.',
	},
	...deRepairs,
	...deLife,
	shop: deShop,
	comparison: deComparison,
};
