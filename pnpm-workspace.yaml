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

# Adds `mapNumber`, since hucre gives no formats for XLS and XLSB, and mends cells that it skips or overwrites.
# It only adds lines, by their numbers, so it must be made anew for another version.
patchedDependencies:
  hucre@1.0.0: patches/hucre@1.0.0.patch
