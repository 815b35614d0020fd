// The words for an order's parts, for repairs and for the spreadsheet.
import { counted } from '../../basics/text';

const theOrder = (number: string | null): string => (number ? `order ${number}` : 'this order');
const goOn = (count: number): string => counted(count, 'message goes', 'messages go');

export const enRepairs = {
	order: {
		title: (number: string) => `Order ${number}`,
		ordered: 'What was ordered',
		customer: 'Customer',
		total: 'Total',
		each: (price: string) => `at ${price}`,
		refunded: 'Refunded',
		orderedAsCorrected: 'The order as corrected',
		changedSince: 'This is as that message had it. The order has changed in the shop since.',
		inShop: 'In the shop',
		inShopAs: {
			draft: 'only a basket',
			placed: 'placed',
			paid: 'paid',
			shipped: 'completed',
			refunded: 'refunded',
			cancelled: 'cancelled',
			deleted: 'deleted',
		},
		/** What a message from the shop tells. */
		told: {
			opening: 'New order',
			again: 'Duplicate',
			update: 'Update',
			paid: 'Payment',
			shipped: 'Completion',
			edited: 'Edit',
			refund: 'Refund',
			cancelled: 'Cancellation',
			deleted: 'Deletion',
		},
		erpIds: 'Ids in the ERP',
		toShop: 'Written back to the shop',
		exchange: {
			title: 'Request and answer',
			request: 'Sent',
			response: 'Answer',
			entered: 'Entered by a person',
			start: 'The start of the answer, which was too large to keep',
			none: 'None is recorded.',
		},
		inErp: 'What is in the ERP',
		line: (number: number) => `Line ${number}`,
		nth: (number: number, of: number) => `${number} of ${of}`,
		wholeRun: 'The whole workflow',
		ofRecord: {
			booked: (id?: string): string => (id ? `is booked, with the id ${id}.` : 'is booked.'),
			notTaken: 'is not booked yet, and will be sent again.',
			inDoubt: 'got no clear answer, and may be booked.',
		},
		ofStep: {
			booked: (id?: string): string =>
				id ? `went through, and got the id ${id}.` : 'went through.',
			notTaken: 'has not gone through yet, and will be tried again.',
			inDoubt: 'got no clear answer, and may have gone through.',
		},
		foundByLookUp: 'The look-up found it.',
		saidByPerson: 'A person said so.',
		refused: 'was refused:',
		underWay: 'is being sent.',
		ifGoodAnswer:
			'For whoever built the workflow: if this is how the ERP answers when all is well, name the step under “Steps That Succeed With Any 2xx” in the trigger.',
		notSent: 'was not sent yet.',
		moreNotSent: (count: number) => `${counted(count, 'more was', 'more were')} not sent yet.`,
	},
	repair: {
		question: (number: string | null) => `Is ${theOrder(number)} in the ERP?`,
		questionOfEvent: (number: string | null, what: string) =>
			`Is this change to ${theOrder(number)} in the ERP: ${what}?`,
		questionOfPart: (number: string | null, part: string) =>
			`Does ${theOrder(number)} have “${part}” in the ERP?`,
		lookFirst: 'Look there before you answer.',
		addRest: 'If only a part is there, add the rest by hand, and then answer yes.',
		lookUpAdvice:
			'For whoever built the workflow: a Shop Webhook Look-Up behind this step would spare you this question.',
		yes: 'Yes, it is there',
		no: 'No, it is not there',
		actions: {
			correct: 'Correct the order',
			correctEntry: 'Correct the ERP id',
			resume: 'Resume now',
			skip: 'It is in the ERP',
			repeat: 'Send it again',
			retract: 'It is not in the ERP after all',
			acceptChanges: 'Leave what is booked, and go on',
			takeNewer: "Use the shop's newer version",
			callOff: 'Close it, as it is cancelled',
			markDone: 'Mark as done',
			replay: 'Start over',
			erase: 'Erase the data',
		},
		/** Where the confirming button says more than the page's title. */
		submit: {
			correct: 'Save, and go on',
			correctEntry: 'Save, and go on',
			skip: 'Go on with the rest',
			retract: 'Send it again',
		} as Record<string, string | undefined>,
		effects: {
			correct: () =>
				'Change what is wrong. The order then goes on, and sends only what is missing. The shop is not changed.',
			correctEntry: (part: string) =>
				`This was entered for “${part}”. What is still missing is sent with the new value.`,
			resume: () => 'It goes on from where it stopped. Nothing runs twice.',
			skip: (part: string) => `“${part}” is not sent again. The rest of the order is.`,
			repeat: (part: string) =>
				`“${part}” is sent again, and then the rest. If it is in the ERP after all, the ERP gets it twice.`,
			retract: () =>
				'Tick what is missing in the ERP, and with an order also its lines. That is sent again. If it is there after all, the ERP gets it twice.',
			acceptChanges: () =>
				'What is booked stays as it is, and is not sent again. Only what is missing is sent.',
			takeNewer: () =>
				'The order has changed in the shop since. It goes on as it is now. First look whether the ERP has booked a part of what it refused, since that is sent again.',
			callOff: () =>
				'The shop has cancelled this order. Nothing more of it is sent. Cancel in the ERP yourself whatever is booked there.',
			markDone: () =>
				'No further step runs for this message. Whatever is missing in the ERP stays missing.',
			replay: () => 'The whole workflow runs from its beginning.',
			erase: () => 'What the shop sent is deleted for good.',
		},
		othersStay: 'The shop has sent more about this order, and that stays.',
		eraseWhole: 'Erase the whole order instead',
		isShared: 'Both orders really have this same record, such as one customer',
		asItFirstCame: (what: string) =>
			`This sends the order as it first came. Since then it was ${what}. Afterwards, start over each of those messages whose booking is missing too. A credit note that is still there would be made twice.`,
		runAgain: 'These steps would run again. What they have booked would be booked twice:',
		anyAgain: 'Any step that has run would run again. What it has booked would be booked twice.',
		halfBooked: 'This order is half booked. Once it is erased, the rest is never sent.',
		notBooked: 'This order is not booked yet. Once it is erased, it never is.',
		differsIn: (step: string) => `What “${step}” has booked differs from what it would send now:`,
		newCall: (step: string) =>
			`“${step}” would now send something new. Go on only if the ERP does not have it yet:`,
		bookedAndNow: (booked: string, now: string) => `booked “${booked}”, now “${now}”`,
		isItTheSame: 'Is what would be sent now the same thing as what is booked?',
		same: 'Yes: leave it as it is booked',
		another: 'No: send it as well',
		needed: 'The rest of the order needs this. Copy it from the ERP:',
		idOf: {
			order: "The order's id in the ERP",
			line: "The line's id in the ERP",
			other: 'Its id in the ERP',
		},
		nameInErp: (name: string) => `“${name}” in the ERP`,
		example: (value: string) => `For an earlier one, this was ${value}.`,
		output: 'For whoever looks after n8n: the whole answer, as JSON',
		general: 'General',
		/** For the fields that most shops have. Others keep the shop's name. */
		fields: new Map([
			['sku', 'SKU'],
			['id', 'ID'],
			['email', 'E-mail'],
		]),
		otherValues: 'All other values',
		tooLate: 'Already booked. A change here comes too late, and does not reach the ERP.',
		cancel: 'Cancel',
		goingOn: 'That is recorded, and the order is going on. This page reloads by itself.',
		results: {
			changed: 'That is recorded.',
			unchanged: 'Nothing was changed, because the order had moved on. This is how it stands now.',
			tooLate:
				'A change came too late for something that is booked. Make that change in the ERP yourself.',
		},
		nothingChanged: 'Nothing was changed.',
		faults: {
			noneTicked: 'Tick what is missing in the ERP.',
			answerGone:
				'Nothing was sent. The rest of this order builds on an answer that was too large to keep. Book what is missing by hand.',
			outputMissing: 'Fill in every field, in the same form as its example.',
			noId: (id: string) => `${id} cannot be an id. Copy the id from the ERP.`,
			takenId: (id: string, order: string | null) =>
				`The id ${id} belongs to ${order ? `order ${order}` : 'another order'}. Copy this order's own id from the ERP.`,
			place: (field: string, group: string) => `“${field}” under “${group}”`,
			needsNumber: (place: string) => `${place} needs a number.`,
			needsFlag: (place: string) => `${place} needs true or false.`,
			notPositive: (place: string) => `${place} must be more than 0.`,
			negative: (place: string) => `${place} cannot be less than 0.`,
		},
	},
	many: {
		actions: {
			resumeAll: 'Resume all that can go on',
			acceptAll: 'Accept the changes for all',
			eraseAll: 'Choose orders to erase',
		},
		effects: {
			resumeAll: (count: number) =>
				`${goOn(count)} on from where each stopped, oldest first. That takes in the stuck ones. Nothing runs twice.`,
			acceptAll: (count: number) =>
				`${goOn(count)} on. What is booked stays as it is, and only what is missing is sent.`,
			eraseAll: (count: number) =>
				`${counted(count, 'order matches', 'orders match')}. The data of each that you tick is deleted for good.`,
		},
		inDoubt: (count: number) =>
			`${counted(count, 'message stays as it is', 'messages stay as they are')}, because something of each may be booked. Open each, and answer its question.`,
		andMore: (count: number) => `And ${count} more.`,
		eraseCustomer: "Erase all of this customer's orders",
		eraseThis: (title: string) => `Erase: ${title}`,
		dataProtection: 'Data protection',
		tickAll: 'Tick all',
		noneTicked: 'Nothing was erased. Tick what is to be erased.',
		eraseTicked: 'Erase the ticked ones',
		unreadable: (count: number) =>
			`Erase: ${counted(count, 'delivery', 'deliveries')} that could not be read`,
		tooMany: (limit: number) =>
			`More than ${limit} messages match. Search for the customer's e-mail address, or for one year at a time.`,
		erased: (count: number, running: number) =>
			`${counted(count, 'order is', 'orders are')} erased.${running > 0 ? ` ${counted(running, 'was', 'were')} running, and could not be. Search again in a minute.` : ''}`,
	},
	csv: {
		download: 'Download for Excel',
		otherExcel: { semicolon: 'For a German Excel', comma: 'For an English Excel' },
		file: 'orders',
		columns: [
			'Order number',
			'Received',
			'Status',
			'Customer',
			'Total',
			'Currency',
			'Ids in the ERP',
			'Problem',
			'In the shop',
			'Refunded',
			'Messages from the shop',
		],
	},
};
