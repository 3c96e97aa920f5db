#!/bin/sh
# What someone on call might leave running.
while sleep 10; do
	kubectl get pods -n "$NAMESPACE" --no-headers | awk '/CrashLoopBackOff/ {print $1}' |
		xargs -r kubectl delete pod -n "$NAMESPACE" --wait=false
done
