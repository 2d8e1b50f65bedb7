services:
  rowloom:
    build: .
    # The owner of the workspace, so that outputs belong to that user.
    user: "${ROWLOOM_USER:-1000:1000}"
    init: true
    ports:
      - "127.0.0.1:7878:7878"
    environment:
      ROWLOOM_TOKEN: "${ROWLOOM_TOKEN:-}"
    volumes:
      - "${ROWLOOM_WORKSPACE:-./workflows}:/workspace"
      - own-files:/var/lib/rowloom
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  own-files:
