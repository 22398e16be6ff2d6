# From the repository's root: docker build --file deploy/Dockerfile --tag subcool .

FROM rust:1.100-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked && deploy/assemble-root target/release/subcool /image

# The binary, the libraries that it links and the certificate authorities: no shell and no package manager.
FROM scratch
COPY --from=build /image /
LABEL org.opencontainers.image.title="Subcool" \
      org.opencontainers.image.description="Fault detection and diagnosis for air conditioners, VRF systems and chillers" \
      org.opencontainers.image.licenses="Apache-2.0"
USER 65532:65532
ENV HOME=/home/subcool
WORKDIR /home/subcool
EXPOSE 8080 50051 50052
ENTRYPOINT ["/usr/local/bin/subcool"]
CMD ["--help"]
