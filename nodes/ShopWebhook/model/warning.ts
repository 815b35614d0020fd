export interface Warning {
	kind: string;
	message: string;
	/** No other warning of this kind is raised for so long. */
	quietMs: number;
}
