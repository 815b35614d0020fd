// Puts Debian sid's Odoo 19 into the ignored cache. Nothing is installed, and the system's apt stays as it is.
import fs from 'node:fs';
import path from 'node:path';

import { CACHE, run } from './provision';

const PACKAGE = 'odoo-19';
const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';

export const ODOO_CACHE = path.join(CACHE, 'odoo');

/** Where this system gets Debian's own packages from. */
async function debianMirror(folder: string): Promise<string> {
	const query = ['indextargets', '--format', '$(REPO_URI)', 'Label: Debian'];
	const [mirror] = (await run('apt-get', query, folder)).split('\n');
	if (!mirror) throw new Error('apt knows no Debian mirror. Run apt-get update.');
	return mirror;
}

async function download(folder: string): Promise<void> {
	const sources = path.join(folder, 'sources.list');
	fs.writeFileSync(sources, `deb [signed-by=${KEYRING}] ${await debianMirror(folder)} sid main\n`);
	fs.mkdirSync(path.join(folder, 'lists/partial'), { recursive: true });
	const privateState = [
		`Dir::Etc::SourceList=${sources}`,
		'Dir::Etc::SourceParts=-',
		`Dir::State::Lists=${folder}/lists`,
		`Dir::Cache=${folder}`,
	].flatMap((option) => ['-o', option]);
	await run('apt-get', [...privateState, '--error-on=any', 'update'], folder);
	await run('apt-get', [...privateState, 'download', PACKAGE], folder);
}

/** Leaves out the translations, which are most of its size. */
async function unpack(folder: string): Promise<void> {
	const command = `dpkg-deb --fsys-tarfile ${PACKAGE}_*.deb | tar -x --exclude='*.po' -C program`;
	fs.mkdirSync(path.join(folder, 'program'));
	await run('bash', ['-o', 'pipefail', '-c', command], folder);
}

/** Gives the folder that has the package's files. */
export async function odooProgram(): Promise<string> {
	const program = path.join(ODOO_CACHE, 'program');
	if (fs.existsSync(program)) return program;
	fs.mkdirSync(ODOO_CACHE, { recursive: true });
	const folder = fs.mkdtempSync(path.join(ODOO_CACHE, 'download-'));
	try {
		await download(folder).catch((error: Error) => {
			throw new Error(
				`Debian sid's package ${PACKAGE} could not be downloaded. That needs Debian's apt, and sid may have dropped or renamed the package.\n${error.message}`,
			);
		});
		await unpack(folder);
		// Renamed into place, so that a run that is cut off leaves no half program.
		await fs.promises.rename(path.join(folder, 'program'), program).catch((error: unknown) => {
			// Another test file may have been quicker.
			if (!fs.existsSync(program)) throw error;
		});
		return program;
	} finally {
		fs.rmSync(folder, { recursive: true, force: true });
	}
}
