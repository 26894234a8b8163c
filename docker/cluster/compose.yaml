# Three daemons with the same levels, behind HAProxy at http://127.0.0.1:7420.
#
#     NAVD_TOKEN=choose-one docker compose -f docker/cluster/compose.yaml up --build
name: navd-cluster

# No data volume: the rooms of a daemon that was away have been rebuilt elsewhere.
x-daemon: &daemon
  build: ../..
  environment:
    NAVD_TOKEN: ${NAVD_TOKEN:-} # navd will not start without one
    NAVD_MAPS: /maps
    NAVD_MAX_MEMORY: 384M
  mem_limit: 512m
  volumes:
    - ../maps:/maps:ro
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  navd1: *daemon
  navd2: *daemon
  navd3: *daemon

  proxy:
    image: haproxy:2.8
    environment:
      LISTEN: 0.0.0.0:7420
      DNS: 127.0.0.11:53 # Docker's own
      DAEMON_1: navd1:7420
      DAEMON_2: navd2:7420
      DAEMON_3: navd3:7420
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    ports:
      - 127.0.0.1:7420:7420
    depends_on:
      navd1: { condition: service_healthy }
      navd2: { condition: service_healthy }
      navd3: { condition: service_healthy }
    restart: unless-stopped
