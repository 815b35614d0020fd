import { counted } from '../../basics/text';
import type { enComparison } from './enComparison';

const orders = (count: number): string => counted(count, 'Bestellung wurde', 'Bestellungen wurden');

export const deComparison: typeof enComparison = {
	title: 'Abgleich mit dem ERP',
	kinds: {
		missing: [
			'Fehlt im ERP',
			'Auf der Seite der Bestellung steht, was gesendet wurde. Beheben Sie es dort, oder buchen Sie von Hand.',
		],
		twice: [
			'Mehrfach im ERP',
			'Behalten Sie einen Auftrag, und stornieren Sie die anderen im ERP.',
		],
		total: [
			'Andere Summe im ERP',
			'Prüfen Sie Steuer, Versand und Rabatte, und berichtigen Sie den Auftrag.',
		],
		cancelledInShop: ['Nur im Shop storniert', 'Stornieren Sie den Auftrag auch im ERP.'],
		cancelledInErp: [
			'Nur im ERP storniert',
			'Vom Shop ist keine Stornierung bekannt. Klären Sie, welche Seite recht hat.',
		],
		unknown: [
			'Vom Shop nicht bekannt',
			'Das ERP hat einen Auftrag mit dieser Nummer, aber eine solche Bestellung kam nie an. Prüfen Sie die Nummer.',
		],
	},
	found: (differences, count) =>
		`${orders(count)} abgeglichen, ${differences > 0 ? `mit ${counted(differences, 'Abweichung', 'Abweichungen')}` : 'ohne Abweichung'}.`,
	seenTo: 'Jemand hat sich darum gekümmert.',
	period: (at, since, until) =>
		`Abgeglichen am ${at}, für die Bestellungen von ${since} bis ${until}.`,
	underWay: (count) => `${orders(count)} ausgelassen, da noch in Arbeit.`,
	withoutNumber: (count) => `${orders(count)} ausgelassen, da ohne Nummer.`,
	beforeLedger: (time) =>
		`Aus der Zeit vor ${time} sind hier nicht alle Bestellungen bekannt. Eine solche kann unbemerkt fehlen, und ihr Auftrag kann als nicht bekannt erscheinen.`,
	foundHere: 'Der letzte Abgleich mit dem ERP sagt zu dieser Bestellung:',
	show: 'Abweichungen zeigen',
	inErp: 'Im ERP',
	aSale: 'ein Auftrag',
	nothing: 'nichts',
	otherReference: 'Ein Auftrag, dessen Referenz keine Bestellnummer ist',
	more: (count) => `Und ${count} weitere. Der Workflow des Abgleichs in n8n hat alle.`,
	acknowledge: 'Ich habe mich darum gekümmert',
	never: 'Bisher wurde nichts abgeglichen. Wer n8n betreut, kann das einrichten.',
};
