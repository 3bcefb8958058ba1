# The dashboard on PostgreSQL, behind Caddy, which gets the TLS certificate. See docs/operate.md.
services:
  dashboard:
    build: .
    restart: unless-stopped
    environment:
      DATABASE_URL: postgres://promptreview:${DATABASE_PASSWORD:?set it in .env}@database/promptreview
      PROMPTREVIEW_SECRET_KEY: ${SECRET_KEY:?set it in .env}
      PROMPTREVIEW_PUBLIC_URL: https://${DOMAIN:?set it in .env}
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
