import { counted } from '../../basics/text';
import type { enRepairs } from './enRepairs';

const theOrder = (number: string | null): string =>
	number ? `Bestellung ${number}` : 'diese Bestellung';
export const goOn = (count: number): string => counted(count, 'Meldung läuft', 'Meldungen laufen');

export const deRepairs: typeof enRepairs = {
	order: {
		title: (number) => `Bestellung ${number}`,
		ordered: 'Was bestellt wurde',
		customer: 'Kunde',
		total: 'Summe',
		each: (price) => `zu ${price}`,
		refunded: 'Erstattet',
		orderedAsCorrected: 'Die korrigierte Bestellung',
		changedSince:
			'So stand es in dieser Meldung. Die Bestellung hat sich seitdem im Shop geändert.',
		inShop: 'Im Shop',
		inShopAs: {
			draft: 'nur ein Warenkorb',
			placed: 'bestellt',
			paid: 'bezahlt',
			shipped: 'abgeschlossen',
			refunded: 'erstattet',
			cancelled: 'storniert',
			deleted: 'gelöscht',
		},
		told: {
			opening: 'Neue Bestellung',
			again: 'Doppelte Meldung',
			update: 'Aktualisierung',
			paid: 'Zahlung',
			shipped: 'Abschluss',
			edited: 'Änderung',
			refund: 'Erstattung',
			cancelled: 'Stornierung',
			deleted: 'Löschung',
		},
		erpIds: 'IDs im ERP',
		toShop: 'In den Shop zurückgeschrieben',
		exchange: {
			title: 'Anfrage und Antwort',
			request: 'Gesendet',
			response: 'Antwort',
			entered: 'Von Hand eingegeben',
			start: 'Der Anfang der Antwort, die zum Aufbewahren zu groß war',
			none: 'Es ist keine vermerkt.',
		},
		inErp: 'Was im ERP ist',
		line: (number) => `Position ${number}`,
		nth: (number, of) => `${number} von ${of}`,
		wholeRun: 'Der ganze Workflow',
		ofRecord: {
			booked: (id) => (id ? `ist gebucht, mit der ID ${id}.` : 'ist gebucht.'),
			notTaken: 'ist noch nicht gebucht und wird erneut gesendet.',
			inDoubt: 'bekam keine klare Antwort und ist vielleicht gebucht.',
		},
		ofStep: {
			booked: (id) => (id ? `ist gelungen und bekam die ID ${id}.` : 'ist gelungen.'),
			notTaken: 'ist noch nicht gelungen und wird erneut versucht.',
			inDoubt: 'bekam keine klare Antwort und ist vielleicht gelungen.',
		},
		foundByLookUp: 'Das ergab die Nachfrage.',
		saidByPerson: 'Das hat jemand bestätigt.',
		refused: 'wurde abgelehnt:',
		underWay: 'wird gerade gesendet.',
		ifGoodAnswer:
			'Für die Person, die den Workflow gebaut hat: Antwortet das ERP so, wenn alles gut ist, gehört der Schritt im Trigger unter „Steps That Succeed With Any 2xx“.',
		notSent: 'wurde noch nicht gesendet.',
		moreNotSent: (count) =>
			`${counted(count, 'weiterer Eintrag wurde', 'weitere Einträge wurden')} noch nicht gesendet.`,
	},
	repair: {
		question: (number) => `Ist ${theOrder(number)} im ERP?`,
		questionOfEvent: (number, what) =>
			`Ist im ERP für ${theOrder(number)} diese Änderung gebucht: ${what}?`,
		questionOfPart: (number, part) => `Enthält ${theOrder(number)} im ERP „${part}“?`,
		lookFirst: 'Sehen Sie dort nach, bevor Sie antworten.',
		addRest: 'Ist nur ein Teil da, ergänzen Sie den Rest von Hand, und antworten Sie dann mit Ja.',
		lookUpAdvice:
			'Für die Person, die den Workflow gebaut hat: Ein Shop Webhook Look-Up hinter diesem Schritt würde diese Frage ersparen.',
		yes: 'Ja, ist vorhanden',
		no: 'Nein, ist nicht da',
		actions: {
			correct: 'Bestellung korrigieren',
			correctEntry: 'ERP-ID korrigieren',
			resume: 'Jetzt fortsetzen',
			skip: 'Es ist im ERP',
			repeat: 'Erneut senden',
			retract: 'Es ist doch nicht im ERP',
			acceptChanges: 'Gebuchtes belassen und fortsetzen',
			takeNewer: 'Die neuere Fassung des Shops nehmen',
			callOff: 'Schließen, da storniert',
			markDone: 'Als erledigt markieren',
			replay: 'Neu beginnen',
			erase: 'Daten löschen',
		},
		submit: {
			correct: 'Speichern und fortsetzen',
			correctEntry: 'Speichern und fortsetzen',
			skip: 'Mit dem Rest fortfahren',
			retract: 'Erneut senden',
		},
		effects: {
			correct: () =>
				'Ändern Sie, was falsch ist. Die Bestellung läuft dann weiter und sendet nur, was fehlt. Im Shop ändert sich nichts.',
			correctEntry: (part) =>
				`Das wurde für „${part}“ eingegeben. Was noch fehlt, wird mit dem neuen Wert gesendet.`,
			resume: () => 'Es geht dort weiter, wo es stehen blieb. Nichts läuft doppelt.',
			skip: (part) => `„${part}“ wird nicht erneut gesendet, der Rest der Bestellung schon.`,
			repeat: (part) =>
				`„${part}“ wird erneut gesendet, danach der Rest. Ist es doch im ERP, bekommt das ERP es doppelt.`,
			retract: () =>
				'Haken Sie an, was im ERP fehlt, und mit einem Auftrag auch seine Positionen. Das wird erneut gesendet. Ist es doch dort, bekommt das ERP es doppelt.',
			acceptChanges: () =>
				'Das Gebuchte bleibt, wie es ist, und wird nicht erneut gesendet. Nur was fehlt, wird gesendet.',
			takeNewer: () =>
				'Die Bestellung hat sich seither im Shop geändert. Sie läuft so weiter, wie sie jetzt ist. Sehen Sie vorher nach, ob das ERP vom Abgelehnten einen Teil gebucht hat, denn das wird erneut gesendet.',
			callOff: () =>
				'Der Shop hat diese Bestellung storniert. Nichts davon wird mehr gesendet. Was im ERP gebucht ist, stornieren Sie dort selbst.',
			markDone: () =>
				'Für diese Meldung läuft kein Schritt mehr. Was im ERP fehlt, fehlt weiterhin.',
			replay: () => 'Der ganze Workflow läuft von Anfang an.',
			erase: () => 'Was der Shop gesendet hat, wird endgültig gelöscht.',
		},
		othersStay: 'Der Shop hat zu dieser Bestellung noch mehr gesendet, und das bleibt.',
		eraseWhole: 'Stattdessen die ganze Bestellung löschen',
		isShared: 'Beide Bestellungen haben wirklich denselben Datensatz, etwa einen Kunden',
		asItFirstCame: (what) =>
			`Das sendet die Bestellung so, wie sie zuerst kam. Seitdem wurde sie ${what}. Lassen Sie danach jede dieser Meldungen von vorn laufen, deren Buchung auch fehlt. Eine Gutschrift, die noch da ist, würde doppelt angelegt.`,
		runAgain:
			'Diese Schritte würden noch einmal laufen. Was sie gebucht haben, würde doppelt gebucht:',
		anyAgain:
			'Jeder Schritt, der schon lief, würde noch einmal laufen. Was er gebucht hat, würde doppelt gebucht.',
		halfBooked:
			'Diese Bestellung ist nur zum Teil gebucht. Nach dem Löschen wird der Rest nie gesendet.',
		notBooked: 'Diese Bestellung ist noch nicht gebucht. Nach dem Löschen wird sie es nie.',
		differsIn: (step) => `Was „${step}“ gebucht hat, weicht von dem ab, was jetzt gesendet würde:`,
		newCall: (step) =>
			`„${step}“ würde jetzt etwas Neues senden. Fahren Sie nur fort, wenn es noch nicht im ERP ist:`,
		bookedAndNow: (booked, now) => `gebucht „${booked}“, jetzt „${now}“`,
		isItTheSame: 'Ist das, was jetzt gesendet würde, dasselbe wie das Gebuchte?',
		same: 'Ja: so lassen, wie es gebucht ist',
		another: 'Nein: zusätzlich senden',
		needed: 'Der Rest der Bestellung braucht diese Angabe. Übernehmen Sie sie aus dem ERP:',
		idOf: { order: 'ID der Bestellung im ERP', line: 'ID der Position im ERP', other: 'ID im ERP' },
		nameInErp: (name) => `„${name}“ im ERP`,
		example: (value) => `Bei einem früheren Mal war das ${value}.`,
		output: 'Für die Person, die n8n betreut: die ganze Antwort als JSON',
		general: 'Allgemein',
		fields: new Map(
			Object.entries({
				sku: 'Artikelnummer',
				id: 'ID',
				email: 'E-Mail',
				quantity: 'Menge',
				price: 'Preis',
				'unit price': 'Einzelpreis',
				total: 'Summe',
				currency: 'Währung',
				number: 'Nummer',
				order: 'Bestellung',
				customer: 'Kunde',
				'order customer': 'Kunde',
				billing: 'Rechnungsadresse',
				'billing address': 'Rechnungsadresse',
				shipping: 'Lieferadresse',
				'shipping address': 'Lieferadresse',
				'first name': 'Vorname',
				'last name': 'Nachname',
				company: 'Firma',
				address1: 'Straße',
				'address 1': 'Straße',
				postcode: 'Postleitzahl',
				zip: 'Postleitzahl',
				city: 'Ort',
				country: 'Land',
				phone: 'Telefon',
			}),
		),
		otherValues: 'Alle anderen Werte',
		tooLate: 'Schon gebucht. Eine Änderung kommt hier zu spät und erreicht das ERP nicht.',
		cancel: 'Abbrechen',
		goingOn: 'Das ist vermerkt, und die Bestellung läuft weiter. Diese Seite lädt von selbst neu.',
		results: {
			changed: 'Das ist vermerkt.',
			unchanged:
				'Nichts wurde geändert, weil die Bestellung inzwischen weiter war. So steht es jetzt.',
			tooLate:
				'Eine Änderung kam für etwas schon Gebuchtes zu spät. Nehmen Sie diese Änderung selbst im ERP vor.',
		},
		nothingChanged: 'Nichts wurde geändert.',
		faults: {
			noneTicked: 'Haken Sie an, was im ERP fehlt.',
			answerGone:
				'Nichts wurde gesendet. Der Rest dieser Bestellung baut auf einer Antwort auf, die zum Aufbewahren zu groß war. Buchen Sie das Fehlende von Hand.',
			outputMissing: 'Füllen Sie jedes Feld aus, in derselben Form wie sein Beispiel.',
			noId: (id) => `${id} kann keine ID sein. Übernehmen Sie die ID aus dem ERP.`,
			takenId: (id, order) =>
				`Die ID ${id} gehört zu ${order ? `Bestellung ${order}` : 'einer anderen Bestellung'}. Übernehmen Sie die ID dieser Bestellung aus dem ERP.`,
			place: (field, group) => `„${field}“ unter „${group}“`,
			needsNumber: (place) => `${place} braucht eine Zahl.`,
			needsFlag: (place) => `${place} braucht true (ja) oder false (nein).`,
			notPositive: (place) => `${place} muss größer als 0 sein.`,
			negative: (place) => `${place} darf nicht kleiner als 0 sein.`,
		},
	},
	many: {
		actions: {
			resumeAll: 'Alle fortsetzen, die weiterlaufen können',
			acceptAll: 'Änderungen für alle annehmen',
			eraseAll: 'Bestellungen zum Löschen auswählen',
		},
		effects: {
			resumeAll: (count) =>
				`${goOn(count)} an der Stelle des Abbruchs weiter, die älteste zuerst. Dazu zählen auch die hängenden. Nichts läuft doppelt.`,
			acceptAll: (count) =>
				`${goOn(count)} weiter. Das Gebuchte bleibt, wie es ist, und nur was fehlt, wird gesendet.`,
			eraseAll: (count) =>
				`${counted(count, 'Bestellung passt', 'Bestellungen passen')}. Die Daten jeder, die Sie anhaken, werden endgültig gelöscht.`,
		},
		inDoubt: (count) =>
			`${counted(count, 'Meldung bleibt', 'Meldungen bleiben')} unverändert, weil etwas davon gebucht sein kann. Öffnen Sie jede, und beantworten Sie ihre Frage.`,
		andMore: (count) => `Und ${count} weitere.`,
		eraseCustomer: 'Alle Bestellungen dieses Kunden löschen',
		eraseThis: (title) => `Löschen: ${title}`,
		dataProtection: 'Datenschutz',
		tickAll: 'Alle anhaken',
		noneTicked: 'Nichts wurde gelöscht. Haken Sie an, was gelöscht werden soll.',
		eraseTicked: 'Angehakte löschen',
		unreadable: (count) =>
			`Löschen: ${counted(count, 'unlesbare Zustellung', 'unlesbare Zustellungen')}`,
		tooMany: (limit) =>
			`Es gibt mehr als ${limit} Treffer. Suchen Sie nach der E-Mail-Adresse des Kunden, oder Jahr für Jahr.`,
		erased: (count, running) =>
			`${counted(count, 'Bestellung ist', 'Bestellungen sind')} gelöscht.${running > 0 ? ` ${counted(running, 'lief gerade und ließ', 'liefen gerade und ließen')} sich nicht löschen. Suchen Sie in einer Minute noch einmal.` : ''}`,
	},
	csv: {
		download: 'Für Excel herunterladen',
		otherExcel: { semicolon: 'Für ein deutsches Excel', comma: 'Für ein englisches Excel' },
		file: 'bestellungen',
		columns: [
			'Bestellnummer',
			'Empfangen',
			'Status',
			'Kunde',
			'Summe',
			'Währung',
			'IDs im ERP',
			'Problem',
			'Im Shop',
			'Erstattet',
			'Meldungen des Shops',
		],
	},
};
