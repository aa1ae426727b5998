FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/schema/migrations schema/migrations
COPY --from=build /app/schema/views schema/views
RUN ln -s /app/dist/cli/bin.cjs /usr/local/bin/spanledger && install -d -o node -g node -m 700 /data

USER node
WORKDIR /data
ENV NODE_ENV=production SPANLEDGER_DATA=/data
VOLUME /data
EXPOSE 4317 4318
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:4318/readyz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
ENTRYPOINT ["spanledger"]
# It refuses to listen here until a key exists. Run the image once with: keys create --role admin
CMD ["serve", "--host", "0.0.0.0"]
