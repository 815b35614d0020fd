const { randomUUID } = require('node:crypto');

function node(name, type, typeVersion, parameters = {}, more = {}) {
	const fullType = type.includes('.') ? type : `n8n-nodes-base.${type}`;
	return {
		id: randomUUID(),
		name,
		type: fullType,
		typeVersion,
		position: [0, 0],
		parameters,
		...more,
	};
}

const withUrl = () => ({ webhookId: randomUUID() });

const trigger = (parameters, credentials) =>
	node('Trigger', 'n8n-nodes-shop-webhook.shopWebhookTrigger', 1, parameters, {
		...withUrl(),
		credentials,
	});

const action = (name, parameters, credentials, more) =>
	node(name, 'n8n-nodes-shop-webhook.shopWebhook', 1, parameters, { credentials, ...more });

const webhook = (parameters) =>
	node('Webhook', 'webhook', 2, { httpMethod: 'POST', ...parameters }, withUrl());

const post = (name, url, json = '$json') =>
	node(name, 'httpRequest', 4.2, {
		method: 'POST',
		url,
		sendBody: true,
		specifyBody: 'json',
		jsonBody: `={{ JSON.stringify(${json}) }}`,
	});

/** `branches[n]` is the chain of nodes on output n of `first`. */
function workflow(name, first, branches, settings = {}) {
	const link = (target) => (target ? [{ node: target.name, type: 'main', index: 0 }] : []);
	const connections = { [first.name]: { main: branches.map((chain) => link(chain[0])) } };
	for (const chain of branches) {
		chain
			.slice(1)
			.forEach((next, index) => (connections[chain[index].name] = { main: [link(next)] }));
	}
	return { name, nodes: [first, ...branches.flat()], connections, settings };
}

module.exports = { node, trigger, action, webhook, post, workflow };
