# n8n, the receiver and HTTPS on one server. The shop's deliveries go to the receiver, so they are
# taken while n8n restarts or is updated.
#
# 1. Point a host name at this server, and write it into a file .env: SHOP_HOST=hooks.example.com
#    Add a line with a long password that you make up: RUNNERS_TOKEN=...
# 2. docker compose up -d
# 3. Install n8n-nodes-shop-webhook in the service n8n, as docs/setup.md says, and restart that
#    service. Until then, the receiver keeps restarting.
# 4. Open n8n at http://localhost:5678 (from elsewhere: ssh -L 5678:localhost:5678 <server>).

services:
  n8n:
    image: &n8n n8nio/n8n:${N8N_VERSION:-2.41.1}
    restart: unless-stopped
    # n8n gives running executions 30 seconds.
    stop_grace_period: 45s
    environment:
      N8N_WEBHOOK_URL: https://${SHOP_HOST:?Set SHOP_HOST in .env}/
      N8N_EDITOR_BASE_URL: http://localhost:5678/
      N8N_PROXY_HOPS: '1'
      N8N_UNVERIFIED_PACKAGES_ENABLED: 'true'
      N8N_RUNNERS_MODE: external
      N8N_RUNNERS_AUTH_TOKEN: &token ${RUNNERS_TOKEN:?Set RUNNERS_TOKEN in .env}
      N8N_RUNNERS_BROKER_LISTEN_ADDRESS: 0.0.0.0
      GENERIC_TIMEZONE: ${TIMEZONE:-UTC}
    ports:
      - 127.0.0.1:5678:5678
    volumes:
      - n8n:/home/node/.n8n

  # Runs the Code nodes. It must have n8n's version.
  runner:
    image: n8nio/runners:${N8N_VERSION:-2.41.1}
    restart: unless-stopped
    environment:
      N8N_RUNNERS_AUTH_TOKEN: *token
      N8N_RUNNERS_TASK_BROKER_URI: http://n8n:5679
    depends_on:
      - n8n

  # n8n's image, for its Node.js and its user. It does not depend on the service n8n.
  receiver:
    image: *n8n
    restart: unless-stopped
    stop_grace_period: 45s
    init: true
    entrypoint:
      - node
      - /home/node/.n8n/nodes/node_modules/n8n-nodes-shop-webhook/dist/nodes/ShopWebhook/cli/main.js
    command: [receive, --host, 0.0.0.0, --port, '5680']
    healthcheck:
      test:
        - CMD
        - node
        - -e
        - fetch('http://127.0.0.1:5680/healthz').then(({ ok }) => process.exit(Number(!ok)))
    volumes:
      - n8n:/home/node/.n8n

  caddy:
    image: caddy:2
    restart: unless-stopped
    environment:
      SHOP_HOST: ${SHOP_HOST}
    ports:
      - '80:80'
      - '443:443'
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - caddy:/data

volumes:
  n8n:
  caddy:
