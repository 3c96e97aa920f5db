{{- /* It makes nothing. It refuses an upgrade that takes away what Suture needs to wake something, as suture install does. */}}
{{- $on := lookup "admissionregistration.k8s.io/v1" "ValidatingAdmissionPolicy" "" "suture-only-sleeps-and-wakes" }}
{{- if and $on (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "sleeprecords.suture.dev") }}
{{- $stranded := list }}
{{- range (lookup "suture.dev/v1alpha1" "SleepRecord" "" "").items }}
  {{- $watched := or (not $.Values.namespaces) (has .metadata.namespace $.Values.namespaces) }}
  {{- if and .spec.asleep (not (and (include "suture.sleeps" $) $watched (or $.Values.rbac.runbooks (not .spec.kinds)))) }}
    {{- $stranded = append $stranded .metadata.namespace }}
  {{- end }}
{{- end }}
{{- with $stranded }}
{{- $where := print (join ", " (slice . 0 (min 5 (len .) | int))) (gt (len .) 5 | ternary " and more" "") }}
{{- fail (printf "with these values Suture could not wake what is asleep in %s; first run: suture sleep wake -n %s --for 1h, and so for each, and upgrade once none is asleep in: kubectl get sleeprecords -A" $where (first .)) }}
{{- end }}
{{- end }}
