FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release --package memos-mcp

# Has the C library and the CA certificates, and no shell.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /source/target/release/memos-mcp /usr/local/bin/memos-mcp
ENV MEMOS_LISTEN=0.0.0.0:5231
EXPOSE 5231
ENTRYPOINT ["/usr/local/bin/memos-mcp"]
CMD ["serve"]
