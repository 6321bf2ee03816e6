#!/bin/sh
# ssh-keygen with the software security key that lies beside the link to this script.
SSH_SK_PROVIDER="$(dirname "$0")/authenticator.so" exec ssh-keygen "$@"
