package dev.kedge.deploy;

import static dev.kedge.deploy.Release.YAML;
import static dev.kedge.deploy.Release.named;
import static dev.kedge.deploy.Release.render;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.testbed.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** What the chart renders and refuses. {@code .ci/helm-installs} checks that an API server takes it. */
class ChartIT {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            replicaCount: 2                                             | needs distributed: true
            autoscaling: {mode: hpa}                                    | needs distributed: true
            autoscaling: {mode: keda, keda: {consumerGroups: [a]}}      | needs distributed: true
            {distributed: true, autoscaling: {mode: keda}}              | needs autoscaling.keda.consumerGroups
            {distributed: true, autoscaling: {mode: hpa}, resources: null} | resources.requests.cpu
            autoscaling: {keda: {topics: {a: [b]}}}                     | not in autoscaling.keda.consumerGroups
            autoscaling: {minReplicas: 0}                               | /autoscaling/minReplicas
            autoscaling: {minReplicas: 9}                               | is above autoscaling.maxReplicas
            replicas: 2                                                 | additional properties 'replicas'
            kafka: {tls: {enable: true}}                                | additional properties 'enable'
            resources: {limits: {memroy: 1Gi}}                          | invalid propertyName 'memroy'
            prometheusRule: {alerts: {KedgeLag: {enabled: false}}}      | invalid propertyName 'KedgeLag'
            containerPorts: {http: 99999}                               | /containerPorts/http
            containerPorts: {http: 8081}                                | would expose Actuator
            kafka: {sasl: {mechanism: PLAIN}}                           | Set both kafka.sasl.mechanism
            kafka: {tls: {caSecret: ca}}                                | kafka.tls.enabled is false
            config: {kedge: {distributed: true}}                        | overrides config.kedge.distributed
            config: {kedge.shutdownTimeout: 5m}                         | Use shutdownTimeoutSeconds
            env: [{name: KEDGE_DISTRIBUTED, value: "true"}]             | The chart sets KEDGE_DISTRIBUTED
            config: {spring: {datasource.password: 1234}}               | config.spring.datasource.password looks like a secret
            config: {clients: [{api-key: abc}]}                         | config.clients.0.api-key looks like a secret
            config: {a.password: "${PASSWORD:fallback}"}                | looks like a secret
            config: {sasl.jaas.config: Login required password="abc";}  | looks like a secret
            database: {url: "jdbc:postgresql://db/shop?password=abc"}   | database.url looks like a secret
            database: {url: "jdbc:mysql://shop:abc@db/shop"}            | database.url looks like a secret
            """)
    void aMistakeInTheValuesIsRefusedWithItsReason(String values, String reason) {
        assertThatThrownBy(() -> render(values)).hasMessageContaining(reason);
    }

    @Test
    void propertiesReachTheConfigMapAsTheyWereWritten() {
        String properties = """
                {kedge: {max-pending: 2000000}, a.password: "${PASSWORD}", a.url: "jdbc:h2:x;password=${PASSWORD}",
                 a.text: "{{ not a template }}\\n---\\nsecond line", a.list: [1, two], a.use-token: true}
                """;
        JsonNode configMap = render("config: " + properties).object("ConfigMap", "shop");

        assertThat(Release.documents(configMap.at("/data/application.yaml").asString()))
                .last()
                .isEqualTo(YAML.readTree(properties));
    }

    @Test
    void aChangedPropertyRollsThePodsAndAChangedAlertDoesNot() {
        JsonNode before = render("", "monitored").spec("Deployment").get("template");

        assertThat(render("config: {kedge.max-pending: 5}", "monitored")
                        .spec("Deployment")
                        .get("template"))
                .isNotEqualTo(before);
        assertThat(render("prometheusRule: {enabled: false}", "monitored")
                        .spec("Deployment")
                        .get("template"))
                .isEqualTo(before);
    }

    @Test
    void aSinglePodStopsBeforeItsSuccessorStartsAndNeverBlocksANodeDrain() {
        Release single = render("");

        assertThat(single.spec("Deployment").at("/strategy/type").asString()).isEqualTo("Recreate");
        assertThat(single.kinds()).containsExactlyInAnyOrder("Deployment", "Service", "ServiceAccount", "ConfigMap");
    }

    @Test
    void distributedPodsAreReplacedWithoutLosingCapacity() {
        Release several = render("", "monitored");

        assertThat(several.spec("Deployment")
                        .at("/strategy/rollingUpdate/maxUnavailable")
                        .asInt(-1))
                .isZero();
        assertThat(several.spec("PodDisruptionBudget").get("selector"))
                .isEqualTo(several.spec("Deployment").get("selector"))
                .isEqualTo(several.pod().at("/topologySpreadConstraints/0/labelSelector"));
    }

    @Test
    void theGracePeriodOutlastsSpringWhichOutlastsTheDrain() {
        Release release = render("shutdownTimeoutSeconds: 120");
        JsonNode env = release.container().get("env");

        assertThat(named(env, "KEDGE_SHUTDOWNTIMEOUT").get("value").asString()).isEqualTo("120s");
        assertThat(named(env, "SPRING_LIFECYCLE_TIMEOUTPERSHUTDOWNPHASE")
                        .get("value")
                        .asString())
                .isEqualTo("130s");
        assertThat(release.pod().get("terminationGracePeriodSeconds").asInt()).isGreaterThan(5 + 2 * 130);
    }

    @Test
    void onlyAHeadlessServiceThatTheServiceMonitorSelectsLeadsToActuator() {
        Release release = render("service: {type: LoadBalancer}", "monitored");
        JsonNode management = release.object("Service", "shop-management");
        JsonNode selector = release.spec("ServiceMonitor").requiredAt("/selector/matchLabels");

        assertThat(release.spec("Service").findValuesAsString("targetPort")).containsExactly("http");
        assertThat(management.at("/spec/clusterIP").asString()).isEqualTo("None");
        assertThat(management.at("/metadata/labels").properties()).containsAll(selector.properties());
    }

    @Test
    void aPortWithNoPeersIsClosedRatherThanOpenToAll() {
        JsonNode policy =
                render("networkPolicy: {enabled: true, managementFrom: []}").spec("NetworkPolicy");

        assertThat(policy.get("ingress"))
                .isEqualTo(YAML.readTree("[{from: [{podSelector: {}}], ports: [{port: http}]}]"));
        assertThat(policy.get("policyTypes")).isEqualTo(YAML.readTree("[Ingress]"));
    }

    /** An API server takes any trigger metadata. These names and values are those of KEDA's Kafka scaler. */
    @Test
    void kedaOwnsTheReplicaCountAndLogsInAsTheApplicationDoes() {
        Release release = render("autoscaling: {keda: {lagThreshold: 2000000}}", "secured", "keda");
        JsonNode triggers = release.spec("ScaledObject").get("triggers");

        assertThat(release.spec("Deployment").has("replicas")).isFalse();
        assertThat(release.kinds()).doesNotContain("HorizontalPodAutoscaler");
        assertThat(triggers.findValuesAsString("consumerGroup")).startsWith("shop.orders", "shop.refunds");
        assertThat(triggers.get(0)).isEqualTo(YAML.readTree("""
                type: kafka
                authenticationRef: {name: shop}
                metadata: {bootstrapServers: "kafka.kafka.svc:9093", consumerGroup: shop.orders, lagThreshold: "2000000",
                  topic: orders, scaleToZeroOnInvalidOffset: "false",
                  offsetResetPolicy: earliest, excludePersistentLag: "true", version: "2.1.0", tls: enable, sasl: scram_sha512}
                """));
        assertThat(release.spec("TriggerAuthentication").get("secretTargetRef")).isEqualTo(YAML.readTree("""
                - {parameter: username, name: kafka-login, key: username}
                - {parameter: password, name: kafka-login, key: password}
                - {parameter: ca, name: kafka-ca, key: ca.crt}
                - {parameter: cert, name: kafka-client, key: tls.crt}
                - {parameter: key, name: kafka-client, key: tls.key}
                """));
    }

    @Test
    void kedaCountsOnlyAGroupsOwnTopicsAlsoBeforeItsFirstCommit() {
        JsonNode triggers = render("autoscaling: {keda: {topics: {shop.orders: [eu, us]}}}", "keda")
                .spec("ScaledObject")
                .get("triggers");

        assertThat(triggers.findValues("metadata"))
                .extracting(
                        each -> Stream.of("consumerGroup", "topic", "offsetResetPolicy", "scaleToZeroOnInvalidOffset")
                                .map(name -> each.path(name).asString("-"))
                                .collect(Collectors.joining(" ")))
                .containsExactly(
                        "shop.orders eu earliest false",
                        "shop.orders us earliest false",
                        "shop.refunds - latest true",
                        "shop.__hop.gmv shop.__hop.gmv earliest false");
    }

    @Test
    void kedaLogsInByOAuthOrIamThroughAnAuthenticationOfYourOwn() {
        Release release = render(
                "autoscaling: {keda: {metadata: {saslTokenProvider: aws_msk_iam, awsRegion: eu-west-1}}}",
                "secured",
                "oauth");
        JsonNode trigger = release.spec("ScaledObject").at("/triggers/0");

        assertThat(release.kinds()).doesNotContain("TriggerAuthentication");
        assertThat(trigger.get("authenticationRef")).isEqualTo(YAML.readTree("name: kafka-oauth"));
        assertThat(trigger.get("metadata").properties())
                .containsAll(YAML.readTree(
                                "{sasl: oauthbearer, tls: enable, saslTokenProvider: aws_msk_iam, awsRegion: eu-west-1}")
                        .properties());
    }

    @Test
    void theNotesWarnIfKedaHasNoLoginWhereThePodsHaveOneOfTheirOwn() {
        List<String> install =
                List.of("helm", "install", "shop", "helm", "--dry-run=client", "--values=helm/ci/oauth-values.yaml");
        List<String> withoutLogin = Stream.concat(
                        install.stream(), Stream.of("--set=autoscaling.keda.authenticationRef=null"))
                .toList();

        assertThat(new Program(install).awaitSuccess()).doesNotContain("KEDA cannot use");
        assertThat(new Program(withoutLogin).awaitSuccess()).contains("KEDA cannot use");
    }

    @Test
    void thePackagedChartCarriesTheDashboardsUnchangedForTheSidecar() {
        try (Scratch scratch = Scratch.create("kedge-chart-")) {
            Program.run("helm", "package", "helm", "--version=1.0.0", "--destination=" + scratch.path());
            String chart = scratch.resolve("kedge-1.0.0.tgz").toString();
            List<JsonNode> objects =
                    Release.documents(Program.run("helm", "template", "shop", chart, "--set=dashboards.enabled=true"));
            JsonNode configMap = new Release(objects).object("ConfigMap", "shop-dashboards");

            assertThat(configMap.at("/metadata/labels/grafana_dashboard").asString())
                    .isEqualTo("1");
            for (Path file : Dashboard.files()) {
                assertThat(configMap
                                .at("/data/" + file.getFileName())
                                .asString()
                                .strip())
                        .isEqualTo(Program.read(file).strip());
            }
        }
    }
}
