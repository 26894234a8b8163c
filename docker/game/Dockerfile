# The example game. Its context is the repository's root, as it builds the Node client too.
ARG NODE=node:22-slim

FROM ${NODE} AS build
WORKDIR /app
COPY . .
RUN npm ci --workspace navd --workspace docker/game --no-audit --no-fund \
    && npm run build --workspace navd --workspace docker/game \
    && npm prune --workspace navd --workspace docker/game --omit dev --ignore-scripts

FROM ${NODE}
COPY --from=build /app /app
USER 1000:1000
ENV HOST=0.0.0.0
EXPOSE 2567
CMD ["node", "/app/docker/game/dist/main.js"]
