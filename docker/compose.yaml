# Neo4j with its Browser, for use with --uri, and the command beside it. See docs/docker.md.
name: dimbound

# Compose resolves a relative path against the directory of its file. This include resolves the paths of
# command.yaml against the directory that the user is in.
include:
  - path: command.yaml
    project_directory: ${PWD:-..}

services:
  neo4j:
    image: neo4j:5.26.35
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    # The image's NEO4J_AUTH refuses a password that holds a slash, and prints it. So neo4j-admin sets the
    # password first. It would take a leading @ for the name of a file, unless the @ is doubled.
    entrypoint:
      - tini
      - -g
      - --
      - bash
      - -ec
      - |
        /startup/docker-entrypoint.sh neo4j-admin dbms set-initial-password -- "$${INITIAL_PASSWORD/#@/@@}"
        unset INITIAL_PASSWORD
        exec /startup/docker-entrypoint.sh neo4j
    environment:
      INITIAL_PASSWORD: ${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to a password of 8 characters or more}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_security_allow__csv__import__from__file__urls: "false"
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 1g
    volumes:
      - data:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://localhost:7474"]
      interval: 5s
      timeout: 5s
      retries: 30
      start_period: 20s

  # Builds the command's image, and ends. It is here because its paths belong to the checkout.
  image:
    profiles: [command]
    image: dimbound-command
    build:
      context: ..
      dockerfile: docker/Dockerfile
    entrypoint: ["true"]

volumes:
  data:
