# The dashboard on PostgreSQL, behind Caddy, which gets the TLS certificate. See docs/operate.md.
services:
  dashboard:
    build: .
    restart: unless-stopped
    environment:
      DATABASE_URL: postgres://promptreview:${DATABASE_PASSWORD:?set it in .env}@database/promptreview
      PROMPTREVIEW_SECRET_KEY: ${SECRET_KEY:?set it in .env}
      PROMPTREVIEW_PUBLIC_URL: https://${DOMAIN:?set it in .env}
      # The rest are optional. An empty one has its default.
      PROMPTREVIEW_ALLOWED_HOSTS: ${PROMPTREVIEW_ALLOWED_HOSTS:-}
      PROMPTREVIEW_PROXY_COUNT: ${PROMPTREVIEW_PROXY_COUNT:-}
      PROMPTREVIEW_OUTBOUND_ALLOW: ${PROMPTREVIEW_OUTBOUND_ALLOW:-}
      PROMPTREVIEW_OPEN_SIGNUP: ${PROMPTREVIEW_OPEN_SIGNUP:-}
      PROMPTREVIEW_API_REQUESTS_PER_MINUTE: ${PROMPTREVIEW_API_REQUESTS_PER_MINUTE:-}
      PROMPTREVIEW_TIME_ZONE: ${PROMPTREVIEW_TIME_ZONE:-}
      PROMPTREVIEW_DEBUG: ${PROMPTREVIEW_DEBUG:-}
      PROMPTREVIEW_GITEA_CLIENT_ID: ${PROMPTREVIEW_GITEA_CLIENT_ID:-}
      PROMPTREVIEW_GITEA_CLIENT_SECRET: ${PROMPTREVIEW_GITEA_CLIENT_SECRET:-}
      PROMPTREVIEW_GITEA_URL: ${PROMPTREVIEW_GITEA_URL:-}
      PROMPTREVIEW_GITHUB_CLIENT_ID: ${PROMPTREVIEW_GITHUB_CLIENT_ID:-}
      PROMPTREVIEW_GITHUB_CLIENT_SECRET: ${PROMPTREVIEW_GITHUB_CLIENT_SECRET:-}
      PROMPTREVIEW_GITHUB_URL: ${PROMPTREVIEW_GITHUB_URL:-}
      PROMPTREVIEW_GITLAB_CLIENT_ID: ${PROMPTREVIEW_GITLAB_CLIENT_ID:-}
      PROMPTREVIEW_GITLAB_CLIENT_SECRET: ${PROMPTREVIEW_GITLAB_CLIENT_SECRET:-}
      PROMPTREVIEW_GITLAB_URL: ${PROMPTREVIEW_GITLAB_URL:-}
      PROMPTREVIEW_OIDC_CLIENT_ID: ${PROMPTREVIEW_OIDC_CLIENT_ID:-}
      PROMPTREVIEW_OIDC_CLIENT_SECRET: ${PROMPTREVIEW_OIDC_CLIENT_SECRET:-}
      PROMPTREVIEW_OIDC_URL: ${PROMPTREVIEW_OIDC_URL:-}
      PROMPTREVIEW_OIDC_NAME: ${PROMPTREVIEW_OIDC_NAME:-}
      PROMPTREVIEW_CA_FILE: ${PROMPTREVIEW_CA_FILE:+/ca.pem}
    volumes:
      - ${PROMPTREVIEW_CA_FILE:-/dev/null}:/ca.pem:ro
    depends_on:
      database:
        condition: service_healthy
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: promptreview
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=promptreview]
      interval: 5s
    volumes:
      - database:/var/lib/postgresql/data
  proxy:
    image: caddy:2
    restart: unless-stopped
    command: caddy reverse-proxy --from ${DOMAIN} --to dashboard:8000
    ports: ["80:80", "443:443"]
    volumes:
      - certificates:/data
volumes:
  certificates:
  database:
