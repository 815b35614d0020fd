// For the suites that open no browser. Preparing the editor's files is nearly a third of n8n's start.
process.env.N8N_DISABLE_UI = 'true';
