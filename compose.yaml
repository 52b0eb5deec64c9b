# PostgreSQL, a server and its workers. See docs/deployment.md.
name: proofmark

x-proofmark: &proofmark
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 45s # longer than --grace
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes: ["key:/data"] # every process must sign with one key
  depends_on:
    database:
      condition: service_healthy

x-database: &database
  PROOFMARK_DATABASE: postgres://proofmark@database/proofmark?sslmode=disable
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it to any long secret}

# These pass through from your environment, if they are set there.
x-models: &models
  NEBIUS_API_KEY:
  PROOFMARK_MODEL_URL:
  PROOFMARK_MODEL_KEY:
  PROOFMARK_MODELS:
  TAVILY_API_KEY:

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: proofmark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to any long secret}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, proofmark]
      interval: 2s
      retries: 30

  server:
    <<: *proofmark
    command: [serve, --addr, "0.0.0.0:8417", --slots, "0"]
    ports: ["127.0.0.1:8417:8417"]
    environment:
      <<: [*database, *models]
      PROOFMARK_TOKEN: ${PROOFMARK_TOKEN:?set it to any long secret}
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8417/healthz')"]
      interval: 10s

  worker:
    <<: *proofmark
    command: [worker, --slots, "2"]
    environment:
      <<: [*database, *models]
    deploy:
      replicas: 2
      resources:
        limits:
          memory: 4g # 2 GiB a slot

volumes:
  database:
  key:
