package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.apache.kafka.common.resource.ResourceType.GROUP;
import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.kedge.Bolt;
import dev.kedge.Grouping;
import dev.kedge.Input;
import dev.kedge.NonRetryableException;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.internal.assembly.OutboxFeature;
import dev.kedge.internal.kafka.App.Replica;
import dev.kedge.internal.spi.Troubles;
import dev.kedge.testbed.KafkaBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.metadata.authorizer.StandardAuthorizer;
import org.apache.kafka.server.authorizer.Action;
import org.apache.kafka.server.authorizer.AuthorizableRequestContext;
import org.apache.kafka.server.authorizer.AuthorizationResult;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.h2.jdbcx.JdbcConnectionPool;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;

/** A broker as a hosted service runs it: with ACLs, a policy on new topics, and a limit on requests. */
class RestrictedBrokerTest {

    private static final List<String> USERS = List.of("shop", "reader", "writer", "admin");
    private static final String PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";
    private static final Queue<String> DENIALS = new ConcurrentLinkedQueue<>();

    private static KafkaBroker broker;

    private final App app = new App(broker)
            .with(
                    "spring.kafka.bootstrap-servers=" + broker.saslBootstrapServers(),
                    "spring.kafka.security.protocol=SASL_PLAINTEXT",
                    "spring.kafka.properties.sasl.mechanism=PLAIN",
                    login("spring.kafka", "shop"),
                    "kedge.hops.partitions=1");
    private final String hop = app.name + ".__hop.far";
    private final List<AclBinding> granted = new ArrayList<>();

    /** Keeps the denials that the broker logs. */
    public static class RecordingAuthorizer extends StandardAuthorizer {
        @Override
        public List<AuthorizationResult> authorize(AuthorizableRequestContext request, List<Action> actions) {
            List<AuthorizationResult> results = super.authorize(request, actions);
            IntStream.range(0, actions.size())
                    .filter(i -> results.get(i) == AuthorizationResult.DENIED)
                    .mapToObj(actions::get)
                    .filter(Action::logIfDenied)
                    .forEach(action -> DENIALS.add(
                            action.operation() + " " + action.resourcePattern().name()));
            return results;
        }
    }

    public static class FixedSegments implements CreateTopicPolicy {
        @Override
        public void validate(RequestMetadata topic) {
            if (!topic.topic().startsWith("__") && topic.configs().containsKey("segment.bytes")) {
                throw new PolicyViolationException("segment.bytes cannot be set");
            }
        }

        @Override
        public void configure(Map<String, ?> configs) {}

        @Override
        public void close() {}
    }

    @BeforeAll
    static void startBroker() {
        broker = KafkaBroker.builder()
                .saslPlain("shop", "secret")
                .property(
                        "listener.name.sasl_plaintext.plain.sasl.jaas.config",
                        USERS.stream()
                                .map("user_%s=\"secret\""::formatted)
                                .collect(Collectors.joining(" ", PLAIN, ";")))
                .property("authorizer.class.name", RecordingAuthorizer.class.getName())
                .property("super.users", "User:ANONYMOUS")
                .property("create.topic.policy.class.name", FixedSegments.class.getName())
                .property("socket.request.max.bytes", "1046528")
                .start();
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @AfterEach
    void stopApplication() {
        app.close();
    }

    private static String login(String client, String user) {
        return client + ".properties.sasl.jaas.config=" + PLAIN + "username=\"" + user + "\" password=\"secret\";";
    }

    private void grant(String user, ResourceType type, String name, AclOperation... operations) {
        ResourcePattern resource =
                new ResourcePattern(type, name, name.endsWith(".") ? PatternType.PREFIXED : PatternType.LITERAL);
        for (AclOperation operation : operations) {
            granted.add(new AclBinding(
                    resource, new AccessControlEntry("User:" + user, "*", operation, AclPermissionType.ALLOW)));
        }
    }

    private Replica start(Probe probe, Class<?>... beans) {
        AdminCalls.await(app.topics.admin().createAcls(granted).all());
        AclBinding last = granted.get(granted.size() - 1);
        eventually()
                .until(() -> AdminCalls.await(
                                app.topics.admin().describeAcls(last.toFilter()).values())
                        .contains(last));
        return app.start(probe, beans);
    }

    /** Those about this test's topics and groups, or about the cluster. */
    private List<String> denials() {
        return DENIALS.stream()
                .filter(denial -> denial.matches("\\S+ (kafka-cluster|" + app.name + "[-.].*)"))
                .toList();
    }

    private static List<String> troubles(Replica replica) {
        List<String> troubles = new ArrayList<>(replica.status().troubles());
        replica.context().getBeanProvider(Troubles.class).forEach(each -> troubles.addAll(each.troubles()));
        return troubles;
    }

    @Spout(name = "in", topics = "${in}")
    record Near(Probe probe) {
        @Read
        String read(String value) {
            if (probe.holds.test(value) && value.equals("near")) {
                throw new NonRetryableException("Not yet");
            }
            return value;
        }
    }

    @Bolt("far")
    @Publish(topic = "${out}")
    record Far(Probe probe) {
        @Input(from = "in", grouping = Grouping.GLOBAL)
        String take(String value) {
            if (probe.holds.test(value) && value.equals("far")) {
                throw new NonRetryableException("Not yet");
            }
            return value;
        }
    }

    /** The table of rights in the manual's page on Kafka, row by row. */
    private void grantWhatTheManualLists(String consumer, String producer, String admin) {
        String hops = app.name + ".__hop.";
        List<String> letters = List.of(app.dlt, app.name + ".far-dlt");
        String replay = app.group + "-replay";
        grant(consumer, TOPIC, app.in, READ);
        grant(consumer, GROUP, app.group, READ);
        grant(producer, TOPIC, app.out, WRITE);
        letters.forEach(topic -> grant(producer, TOPIC, topic, WRITE));
        letters.forEach(topic -> grant(consumer, TOPIC, topic, READ));
        grant(consumer, TOPIC, replay, READ);
        grant(consumer, GROUP, app.group + ".replay", READ);
        grant(producer, TOPIC, replay, WRITE);
        grant(consumer, TOPIC, hops, READ);
        grant(consumer, GROUP, hops, READ);
        grant(producer, TOPIC, hops, WRITE);
        grant(admin, TOPIC, hops, DELETE);
        grant(admin, TOPIC, app.out, CREATE);
        grant(admin, TOPIC, app.in, DESCRIBE_CONFIGS);
        for (String topic : List.of(letters.get(0), letters.get(1), replay, hops)) {
            grant(admin, TOPIC, topic, CREATE, DESCRIBE_CONFIGS);
        }
    }

    private void readHopPublishAndReplay() {
        app.with("kedge.distributed=true").partitions(1).send(0, "good", "near", "far");
        Replica replica = start(Probe.holding(value -> true), Near.class, Far.class);
        eventually().until(() -> app.topics.readValues(app.out).equals(List.of("good")));
        eventually()
                .ignoreExceptions()
                .until(() -> app.topics.read(app.name + ".far-dlt").size() == 1);
        app.awaitNoLag();
        replica.probe().holds = value -> false;

        assertThat(replica.operations().replayDeadLetters("in")).isEqualTo(1);
        assertThat(replica.operations().replayDeadLetters("__hop.far")).isEqualTo(1);

        eventually()
                .untilAsserted(() ->
                        assertThat(app.topics.readValues(app.out)).containsExactlyInAnyOrder("good", "near", "far"));
        eventually()
                .alias("the hop is trimmed")
                .until(() -> AdminCalls.offsets(
                                        app.topics.admin(),
                                        AdminCalls.partitionsOf(List.of(AdminCalls.describe(app.topics.admin(), hop))),
                                        OffsetSpec.earliest())
                                .values()
                                .iterator()
                                .next()
                        > 0);
        eventually().untilAsserted(() -> assertThat(troubles(replica)).isEmpty());
    }

    @BrokerTest
    void theRightsThatTheManualListsAreEnoughAndNothingIsDenied() {
        grantWhatTheManualLists("shop", "shop", "shop");

        readHopPublishAndReplay();

        assertThat(denials()).isEmpty();
    }

    @BrokerTest
    void theyAreEnoughWhenConsumersProducersAndAdminHaveLoginsOfTheirOwn() {
        app.with(
                login("spring.kafka.consumer", "reader"),
                login("spring.kafka.producer", "writer"),
                login("spring.kafka.admin", "admin"));
        grantWhatTheManualLists("reader", "writer", "admin");

        readHopPublishAndReplay();
    }

    private void grantRelaying() {
        app.partitions(1).topics.create(app.out, 1, Map.of("max.message.bytes", "5000000"));
        app.topics.create(app.dlt, 1);
        grant("shop", TOPIC, app.in, READ);
        grant("shop", GROUP, app.group, READ);
        grant("shop", TOPIC, app.out, WRITE);
        grant("shop", TOPIC, app.dlt, WRITE);
    }

    @Spout(name = "in", topics = "${in}")
    @Publish(topic = "${out}", exactlyOnce = true)
    static class Once {

        @Read
        String read(String value) {
            return value;
        }
    }

    static class InAFile {
        @Bean(destroyMethod = "dispose")
        JdbcConnectionPool dataSource(@Value("${file}") String file) {
            return JdbcConnectionPool.create("jdbc:h2:file:" + file, "sa", "");
        }
    }

    @BrokerTest
    void exactlyOnceWaitsForTheRightsThatTheManualListsAndNeedsNoOthers(@TempDir Path directory) {
        String outbox = app.name + ".kedge-outbox";
        app.with(
                login("spring.kafka.consumer", "reader"),
                login("spring.kafka.producer", "writer"),
                login("spring.kafka.admin", "admin"),
                "file=" + directory.resolve("state"));
        app.partitions(1).send(0, "one", "two");
        List.of(app.out, app.dlt, outbox).forEach(topic -> app.topics.create(topic, 1));
        grant("reader", TOPIC, app.in, READ);
        grant("reader", GROUP, app.group, READ);
        grant("writer", TOPIC, app.dlt, WRITE);
        grant("writer", TOPIC, app.out, WRITE);
        grant("writer", TOPIC, outbox, READ);
        grant("writer", GROUP, outbox + ".", READ);

        try (Replica replica = start(new Probe(), InAFile.class, Once.class)) {
            Troubles health = replica.context().getBean(OutboxFeature.class);
            eventually().until(() -> health.troubles().toString().contains("TransactionalIdAuthorizationException"));
            grant("writer", ResourceType.TRANSACTIONAL_ID, outbox + ".", WRITE);
            AdminCalls.await(app.topics.admin().createAcls(granted).all());

            eventually().until(() -> app.topics.readValues(app.out).equals(List.of("one", "two")));
            eventually().until(() -> health.troubles().isEmpty());
        }
    }

    @BrokerTest
    void anAdminWithNoRightsHoldsUpNeitherPublishingNorTheSearchForOtherReplicas() {
        grantRelaying();
        app.with(login("spring.kafka.admin", "admin")).send(0, "good", "far");

        Replica replica = start(Probe.holding(value -> true), Near.class, Far.class);

        app.awaitNoLag();
        assertThat(app.topics.readValues(app.out)).containsExactly("good");
        assertThat(app.topics.readValues(app.dlt)).containsExactly("far");
        App.steadily().untilAsserted(() -> assertThat(troubles(replica)).isEmpty());
    }

    @BrokerTest
    void withoutTheRightsToReplayTheBrokerIsNotAskedEverySecondAndAReplaySaysWhatItLacks() {
        grantRelaying();
        app.send(0, "good", "far");

        Replica replica = start(Probe.holding(value -> true), Near.class, Far.class);

        app.awaitNoLag();
        eventually()
                .during(Duration.ofSeconds(3))
                .failFast(() -> assertThat(denials()).doesNotHaveDuplicates())
                .until(() -> denials().contains("DESCRIBE " + app.group + "-replay"));
        assertThat(replica.status().troubles()).isEmpty();
        assertThatIllegalStateException()
                .isThrownBy(() -> replica.operations().replayDeadLetters("in"))
                .withMessageContaining("Not authorized");
    }

    @BrokerTest
    @Tag("slow")
    void aRecordOnWhichTheBrokerClosesTheConnectionIsNamedInHealthWithTheRemedy() {
        grantRelaying();
        app.send(0, "x".repeat(600_000));
        Replica replica = start(new Probe(), Doubler.class);

        replica.awaitTrouble("One has 1200000 bytes, more than any that was confirmed");
        replica.close();
        app.with("spring.kafka.producer.properties.max.request.size=1045000").start(Doubler.class);

        app.awaitNoLag();
        assertThat(app.topics.read(app.dlt)).hasSize(1);
    }

    @Spout(name = "in", topics = "${in}")
    @Publish(topic = "${out}")
    static class Doubler {
        @Read
        String read(String value) {
            return value + value;
        }
    }
}
