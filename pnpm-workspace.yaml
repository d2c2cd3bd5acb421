packages:
  - packages/*
  - apps/*
  - tooling/*

allowBuilds:
  esbuild: true

catalog:
  "@modelcontextprotocol/client": ^2.6.0
  "@modelcontextprotocol/sdk": ^1.32.3
  "@types/ws": ^8.18.1
  fast-check: ^4.3.0
  ws: ^8.23.4
  zod: ^4.6.7
