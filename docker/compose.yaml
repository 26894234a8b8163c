# navd beside the example game. Play at http://127.0.0.1:2567.
#
#     NAVD_TOKEN=choose-one docker compose -f docker/compose.yaml up --build
name: navd

services:
  navd:
    image: navd
    build: ..
    environment:
      NAVD_TOKEN: ${NAVD_TOKEN:-} # navd will not start without one
      NAVD_MAPS: /maps
      NAVD_DATA_DIR: /data
      # Below the container's limit, so that navd refuses a request before the kernel kills it.
      NAVD_MAX_MEMORY: 384M
    mem_limit: 512m
    volumes:
      - ./maps:/maps:ro
      - data:/data
    ports:
      - 127.0.0.1:7420:7420 # for curl and the inspector
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 30s # to save the grids
    healthcheck:
      test: [CMD, navctl, health]
      interval: 2s
      start_period: 60s

  game:
    build:
      context: ..
      dockerfile: docker/game/Dockerfile
    environment:
      NAVD_ADDRESS: navd:7420
      NAVD_TOKEN: ${NAVD_TOKEN:-}
    ports:
      - 127.0.0.1:2567:2567 # drop the address to let other machines play
    depends_on:
      navd:
        condition: service_healthy
    read_only: true
    restart: unless-stopped
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:2567/').then((page) => process.exit(page.ok ? 0 : 1))"]
      interval: 10s
      start_period: 40s

volumes:
  data:
