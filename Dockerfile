FROM rust:1-trixie AS build
ARG TARGETARCH
WORKDIR /source
COPY . .
RUN cargo build --locked --release --package memos-mcp \
    && install -D target/release/memos-mcp "/out/${TARGETARCH}/memos-mcp"

FROM debian:trixie-slim
# Tesseract is for `--ocr`.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates tesseract-ocr tesseract-ocr-eng tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 65532 --user-group --create-home nonroot
USER 65532
WORKDIR /home/nonroot
ARG TARGETARCH
# A release puts its own binaries in the place of the first stage, with `--build-context`.
COPY --from=build /out/${TARGETARCH}/memos-mcp /usr/local/bin/memos-mcp
ENV MEMOS_LISTEN=0.0.0.0:5231
EXPOSE 5231
ENTRYPOINT ["/usr/local/bin/memos-mcp"]
CMD ["serve"]
