# The command's container. This file is a part of compose.yaml, and does not run alone.
services:
  dimbound:
    profiles: [command]
    image: dimbound-command
    pull_policy: never
    depends_on:
      image:
        condition: service_completed_successfully
      neo4j:
        condition: service_healthy
    environment:
      DIMBOUND_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD}
    volumes:
      - type: bind
        source: ${CORPORA:-.}
        target: /corpora
        bind:
          create_host_path: false
      - home:/home/dimbound

volumes:
  home:
