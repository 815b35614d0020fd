import { retireIfReplaced } from '../orders/sharing';
import type { Transactions } from '../transactions';
import * as endpoints from '.';
import * as connection from './connection';
import * as copies from './copies';
import { dashboardUrl, forgetDashboard, noteDashboard } from './dashboards';
import { acknowledgeGaps, noteReceiver } from './gaps';
import * as publication from './publication';
import * as receivers from './receivers';

/** Endpoints, as their triggers publish them. */
export const endpointsPart = ({ writing, reading }: Transactions) => ({
	bind: writing(publication.bindEndpoint),
	unbind: writing(publication.unbindEndpoint),
	isPublished: writing(publication.isPublished, { urgent: true, readOnly: true }),
	noteDispatcher: writing(publication.noteDispatcher, { unsynced: true }),
	noteSender: writing(publication.noteSender),
	noteWorkflow: writing(publication.noteWorkflow),
	noteWiring: writing(publication.noteWiring),
	confirmWiring: writing(publication.confirmWiring),
	askForLook: writing(publication.askForLook),
	setPaused: writing(publication.setPaused),
	handOver: writing(copies.handOver),
	answer: writing(copies.answerQuestion),
	announceQuestions: writing(copies.announceQuestions),
	retireIfReplaced: writing(retireIfReplaced),
	noteWorker: writing(publication.noteWorker),
	noteDashboard: writing(noteDashboard),
	forgetDashboard: writing(forgetDashboard),
	dashboardUrl: reading(dashboardUrl),
	paths: reading(endpoints.allPaths),
	endpoint: reading(endpoints.readEndpoint),
	endpointsOf: reading(endpoints.endpointsOf),
	ownedEndpoints: reading(endpoints.ownedEndpoints),
	desertedEndpoints: reading(endpoints.desertedEndpoints),
});

/** The connection to the shop. */
export const connectionPart = ({ writing, reading }: Transactions) => ({
	writeConnection: writing(connection.writeConnection),
	noteConnectedShop: writing(copies.noteConnectedShop),
	noteOtherN8n: writing(copies.noteOtherN8n),
	readActivity: reading(copies.readActivity),
	writeCounter: writing(copies.writeCounter),
	fallBehind: writing(copies.fallBehind),
	newestDeliveryId: reading(connection.newestDeliveryId),
	readMissed: reading(connection.readMissed),
	askToFetch: writing(connection.askToFetch, { unsynced: true }),
	takeFetchRequest: writing(connection.takeFetchRequest, { unsynced: true }),
	addFetchResults: writing(connection.addFetchResults, { unsynced: true }),
	endFetchRequest: writing(connection.endFetchRequest, { unsynced: true }),
	readFetchRequest: reading(connection.readFetchRequest),
	dropFetchRequest: writing(connection.dropFetchRequest, { unsynced: true }),
	acknowledgeGaps: writing(acknowledgeGaps),
});

/** What n8n and its receivers tell each other. */
export const receiversPart = ({ writing, reading }: Transactions) => ({
	servedEndpoints: reading(receivers.servedEndpoints),
	receiverSeenAt: reading(receivers.receiverSeenAt),
	noteReceiver: writing(noteReceiver, { unsynced: true }),
	askForSeal: writing(receivers.askForSeal, { unsynced: true }),
	writeSeal: writing(receivers.writeSeal),
});
