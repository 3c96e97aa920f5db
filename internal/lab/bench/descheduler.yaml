# The descheduler, set to recover as soon as it can. It has no limit on its evictions.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: heal
    plugins:
      deschedule: {enabled: [RemovePodsHavingTooManyRestarts, PodLifeTime]}
    pluginConfig:
      - name: RemovePodsHavingTooManyRestarts
        args: {namespaces: {include: [NAMESPACES]}, podRestartThreshold: 3, includingInitContainers: true}
      # A wedged pod never restarts. This gives it the time that Suture does.
      - name: PodLifeTime
        args:
          namespaces: {include: [NAMESPACES]}
          conditions: [{type: Ready, status: "False", minTimeSinceLastTransitionSeconds: 45}]
      # The lab's pods mount a hostPath, for which it would spare them.
      - name: DefaultEvictor
        args: {podProtections: {defaultDisabled: [PodsWithLocalStorage]}}
