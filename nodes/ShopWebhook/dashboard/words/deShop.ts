import type { enShop } from './enShop';

export const deShop: typeof enShop = {
	title: 'Der Shop',
	lastAsked: 'Zuletzt gefragt',
	notYet: 'Noch nicht',
	inVain: 'ohne Erfolg',
	webhooks: 'Webhooks',
	fetchOnly: 'Keine, weil der Shop diese Adresse nicht erreicht. Bestellungen werden abgeholt.',
	webhook: (topic) => `Webhook ${topic}`,
	states: {
		active: 'aktiv',
		paused: 'pausiert',
		disabled: 'abgeschaltet',
		missing: 'nicht vorhanden',
	},
	fetched: 'Vom Shop abgeholt',
	number: 'Nummer einer Bestellung, die nie ankam',
	fetch: 'Vom Shop abholen',
	fetchThis: (number) => `Bestellung ${number} vom Shop abholen`,
	results: {
		notInShop: 'Der Shop hat keine Bestellung mit dieser Nummer.',
		cannotAsk:
			'Der Shop ließ sich gerade nicht fragen. Versuchen Sie es in ein paar Minuten noch einmal.',
		draft: 'Der Shop kennt das nur als Warenkorb, der nie bestellt wurde.',
		unpaid: 'Die Bestellung ist noch nicht bezahlt. Sie läuft, sobald sie es ist.',
		cancelled: 'Die Bestellung ist storniert und wurde nie bezahlt.',
		test: 'Der Shop kennzeichnet diese Bestellung als Test.',
		known: 'Die Bestellung ist schon früher angekommen.',
	},
	acknowledge: (time) => `Ich habe die Bestellungen bis ${time} verglichen`,
};
