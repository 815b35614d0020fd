import { counted } from '../../basics/text';
import type { enLife } from './enLife';

export const deLife: typeof enLife = {
	life: {
		happened: {
			paid: 'bezahlt',
			shipped: 'abgeschlossen',
			edited: 'geändert',
			refund: 'erstattet',
			cancelled: 'storniert',
			deleted: 'gelöscht',
			revived: 'nach der Stornierung wieder aufgenommen',
			refundDeleted: 'durch Löschen einer Erstattung geändert',
		},
		unheardTitle: 'Im Shop geändert, im ERP nicht',
		unheardAdvice: (count) =>
			`${counted(count, 'Bestellung hat', 'Bestellungen haben')} sich im Shop geändert, und dafür ist nichts gelaufen. Sehen Sie im ERP nach, und berichtigen Sie es dort.`,
		unheardHere: (what) =>
			`Im Shop wurde diese Bestellung ${what}. Das kann im ERP fehlen, prüfen Sie es also.`,
		dismiss: 'Erledigt',
		dismissAll: (count) => `Ich habe mich um alle ${count} gekümmert`,
		refresh: 'Mit dem Shop abgleichen',
		refreshed: {
			updated: 'Der Shop hat Neues zu dieser Bestellung, und das läuft jetzt.',
			upToDate: 'Der Shop hat nichts Neues, das laufen würde.',
			notInShop: 'Der Shop hat diese Bestellung nicht mehr.',
			cannotAsk:
				'Der Shop ließ sich gerade nicht fragen. Versuchen Sie es in ein paar Minuten noch einmal.',
		},
	},
	copies: {
		answers: {
			handOver: 'n8n ist hierher umgezogen',
			secondJob: 'Er hat eine zweite Aufgabe',
			replaces: 'Er ersetzt den anderen',
			shopMoved: 'Der Shop ist umgezogen',
			anotherShop: 'Es ist ein anderer Shop',
			discardShop: 'Seine Bestellungen verwerfen',
		},
		effects: {
			handOver:
				'Dieses n8n übernimmt den Shop und bucht die offenen Bestellungen. Läuft das alte noch, oder ist dies nur eine Kopie zum Testen, werden Bestellungen doppelt gebucht.',
			secondJob:
				'Jede Bestellung läuft in beiden Workflows. Buchen beide sie ins ERP, steht sie dort doppelt.',
			replaces:
				'Eine Bestellung, die einer der beiden Workflows hatte, läuft im anderen nicht. Nehmen Sie den alten außer Betrieb.',
			shopMoved:
				'Seine Bestellungen gelten als die des bisherigen Shops. Eine bekannte Bestellung läuft nicht noch einmal.',
			anotherShop:
				'Seine Bestellungen werden als neue gebucht. Ist es eine Testkopie Ihres Shops, landen deren Bestellungen und Erstattungen im ERP.',
			discardShop: 'Seine Bestellungen laufen nicht, weder jetzt noch später.',
		},
	},
};
