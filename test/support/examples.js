const fs = require('node:fs');
const path = require('node:path');

/** An example as a user sets it up: its made-up hosts replaced, and credentials chosen by node name. */
function example(name, serverUrl, credentials = {}) {
	const text = fs.readFileSync(path.join(__dirname, '../../examples', `${name}.json`), 'utf8');
	const workflow = JSON.parse(text.replace(/https:\/\/(erp|chat)\.example/g, serverUrl));
	for (const node of workflow.nodes) node.credentials = credentials[node.name];
	return workflow;
}

module.exports = { example };
