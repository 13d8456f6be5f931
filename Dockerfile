# docker build -t collide:0.1.0 .
# docker run -p 7420:7420 -e COLLIDED_TOKEN collide:0.1.0
FROM debian:12-slim AS build
COPY . /src
RUN /src/dev package

FROM debian:12-slim
COPY --from=build /src/build/collide_*.deb /tmp/
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/collide_*.deb \
    && rm -rf /tmp/collide_*.deb /var/lib/apt/lists/*

# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
EXPOSE 7420 7421
ENTRYPOINT ["collided"]
CMD ["--listen", "0.0.0.0:7420", "--http-listen", "0.0.0.0:7421", "--log-format", "json"]
