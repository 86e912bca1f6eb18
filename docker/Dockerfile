# Build from the root of the checkout: docker build -f docker/Dockerfile .
# This is the last Python for which pip finds a gensim wheel.
FROM python:3.13-slim
COPY pyproject.toml README.md /source/
COPY cypher /source/cypher
COPY dimbound /source/dimbound
RUN pip install --no-cache-dir --prefer-binary /source \
    && useradd --create-home dimbound \
    && install --directory --owner dimbound --group dimbound /corpora
COPY docker/entrypoint.sh /entrypoint.sh
ENV HOME=/home/dimbound
WORKDIR /corpora
ENTRYPOINT ["sh", "/entrypoint.sh"]
CMD ["--help"]
