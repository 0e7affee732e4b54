package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kedge.InvalidTopologyException;
import dev.kedge.Publish;
import dev.kedge.Spout;
import dev.kedge.testbed.KafkaBroker;
import dev.kedge.testbed.Loopback;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.PropertySourcesPlaceholderConfigurer;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

class ExpressionsTest extends OnABroker {

    static class Names {
        @Bean
        static PropertySourcesPlaceholderConfigurer ownFile() {
            Properties properties = new Properties();
            properties.setProperty("suffix", "-copy");
            PropertySourcesPlaceholderConfigurer configurer = new PropertySourcesPlaceholderConfigurer();
            configurer.setProperties(properties);
            return configurer;
        }

        @Bean
        List<String> inputs(@Value("${in}") String in) {
            return List.of(in, in + "2");
        }
    }

    @Spout(name = "in", topics = "#{@inputs}", groupId = "#{'${kedge.name}' + '.old'}")
    @Publish(topic = "#{'${out}'.concat('${suffix}')}")
    static class Evaluated extends Probe.TextSpout {}

    @Spout(name = "in", topics = "${in}", groupId = "${kedge.name}#{__listener.group}")
    static class CopiedFromAListener extends Probe.TextSpout {}

    @Spout(name = "other", topics = "#{@absent}")
    static class Misspelt extends Probe.TextSpout {}

    private void commit(String group, long offset) {
        AdminCalls.await(app.topics
                .admin()
                .alterConsumerGroupOffsets(group, Map.of(new TopicPartition(app.in, 0), new OffsetAndMetadata(offset)))
                .all());
    }

    @BrokerTest
    void aSpoutTakesOverTheGroupAndReadsTheTopicsThatItsExpressionsName() {
        app.partitions(1).send(0, "done", "a");
        app.topics.send(app.topics.create(app.in + "2", 1), null, "b");
        commit(app.name + ".old", 1);

        app.start(Names.class, Evaluated.class);

        eventually()
                .until(() -> app.topics.lag(app.name + ".old", app.in) + app.topics.lag(app.name + ".old", app.in + "2")
                        == 0);
        assertThat(app.topics.readValues(app.out + "-copy")).containsExactlyInAnyOrder("a", "b");
    }

    @BrokerTest
    void aSpoutStaysInTheGroupThatTheFirstReleaseNamedAfterItsExpression() {
        String literal = "#{'" + app.name + "' + '.old'}";
        app.partitions(1).send(0, "done", "done too", "a");
        commit(app.name + ".old", 1);
        commit(literal, 2);

        app.start(Names.class, Evaluated.class);

        eventually().until(() -> app.topics.lag(literal, app.in) == 0);
        assertThat(app.topics.readValues(app.out + "-copy")).containsExactly("a");
    }

    @BrokerTest
    @Tag("slow")
    void suchAGroupThatIsFoundOnlyAfterStartUpKeepsTheSpoutFromReading() {
        app.partitions(1).send(0, "done");
        commit("#{'" + app.name + "' + '.old'}", 1);
        App.Replica replica =
                app.with("kedge.auto-startup=false").start(Names.class, Evaluated.class, BrokerComesLater.class);
        ConsumerFactory<?, ?> consumers = replica.context().getBean(ConsumerFactory.class);
        consumers.updateConfigs(Map.of("bootstrap.servers", KafkaBroker.shared().bootstrapServers()));

        replica.context().getBean("kedgeTopology", Lifecycle.class).start();

        replica.awaitTrouble("Restart the application to go on from them");
        assertThat(replica.status().partitions()).isEmpty();
    }

    static class BrokerComesLater {
        @Bean
        DefaultKafkaConsumerFactory<?, ?> consumers() {
            return new DefaultKafkaConsumerFactory<>(Map.of("bootstrap.servers", "127.0.0.1:" + Loopback.freePort()));
        }
    }

    @BrokerTest
    void anExpressionWithNoValueStopsStartUpUnlessItIsSuchAGroup() {
        app.partitions(1).send(0, "done", "a");
        assertThatThrownBy(() -> app.start(CopiedFromAListener.class, Misspelt.class))
                .isInstanceOfSatisfying(
                        InvalidTopologyException.class,
                        e -> assertThat(e.getProblems())
                                .satisfiesExactlyInAnyOrder(
                                        one -> assertThat(one)
                                                .contains("CopiedFromAListener", "there is no __listener"),
                                        other -> assertThat(other)
                                                .contains("'#{@absent}' cannot be evaluated", "'absent'")));

        commit(app.name + "#{__listener.group}", 1);

        app.start(CopiedFromAListener.class, Probe.ProbeBolt.class).probe().awaitValues("a");
    }
}
