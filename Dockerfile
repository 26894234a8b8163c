# The image holds navd, navctl and the libraries that they load, and no shell.
# BASE is the Debian that builds them: trixie or bookworm.
ARG BASE=debian:trixie-slim

FROM ${BASE} AS build
WORKDIR /src
COPY dev ./
RUN ./dev deps
COPY . .
RUN ./dev build release --target navd navctl
RUN docker/gather.sh /image build/navd build/navctl && mkdir /empty

FROM scratch
COPY --from=build /image/ /
# A new volume takes its owner from the folder that it is mounted on.
COPY --from=build --chown=7420:7420 /empty/ /data/
USER 7420:7420
# navd will not listen here without NAVD_TOKEN, NAVD_TOKEN_FILE or NAVD_ALLOW_ANONYMOUS=true.
ENV PATH=/usr/local/bin NAVD_LISTEN=0.0.0.0:7420
EXPOSE 7420
# If you change NAVD_LISTEN, set NAVD_ADDRESS for navctl.
HEALTHCHECK --interval=5s --timeout=3s --start-period=60s CMD ["navctl", "health"]
ENTRYPOINT ["navd"]
