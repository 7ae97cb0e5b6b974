# An image of the two static programs. Make them first, for the image's system:
#
#   GOOS=linux make build && docker build -t symmatch .
FROM scratch
COPY bin/negotiator bin/matchmaker /usr/local/bin/
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/negotiator"]
