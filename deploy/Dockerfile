# Two images, both built from the project's root:
#   docker build --file deploy/Dockerfile --target slim .    all but inference and crp
#   docker build --file deploy/Dockerfile --target torch .   any part, on a CPU or with CUDA
FROM python:3.15.1-slim-bookworm AS base

FROM base AS builder
WORKDIR /build
COPY pyproject.toml requirements.lock ./
RUN python -m venv /opt/uv \
    && /opt/uv/bin/pip install --no-cache-dir --constraint requirements.lock uv \
    && python -m venv --without-pip /opt/corex
# The images are read-only, so without bytecode every start would compile every module.
ENV PATH=/opt/uv/bin:$PATH VIRTUAL_ENV=/opt/corex UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1 \
    UV_CONSTRAINT=requirements.lock UV_BUILD_CONSTRAINT=requirements.lock

FROM builder AS slim-libraries
RUN uv pip install --group slim

FROM slim-libraries AS torch-libraries
RUN uv pip install --requirements pyproject.toml --extra names

# A layer of its own, so that a change to the code does not ship torch again.
FROM builder AS package
COPY . .
RUN uv pip install --no-deps --prefix /package .

FROM base AS runtime
# For domain theories in relations and crp, and for proofs in verbalization.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends swi-prolog-nox \
    && rm -rf /var/lib/apt/lists/*
# Caches go below HOME and scratch files into /tmp, so nothing else needs to be writable.
ENV PATH=/opt/corex/bin:$PATH HOME=/tmp
USER 10001:10001
ENTRYPOINT ["corex"]

FROM runtime AS torch
# torch's wheels bring CUDA. The driver is the host's, and some clusters mount it in this folder.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility LD_LIBRARY_PATH=/usr/local/nvidia/lib64
COPY --from=torch-libraries /opt/corex /opt/corex
COPY --from=package /package /opt/corex

FROM runtime AS slim
COPY --from=slim-libraries /opt/corex /opt/corex
COPY --from=package /package /opt/corex
