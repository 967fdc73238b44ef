FROM gcr.io/oss-fuzz-base/base-builder-rust
# The image's own nightly can be older than this crate's `rust-version`.
RUN rustup toolchain install nightly --profile minimal --component rust-src
ENV RUSTUP_TOOLCHAIN=nightly
COPY . $SRC/redig
WORKDIR $SRC/redig
COPY .clusterfuzzlite/build.sh $SRC/
