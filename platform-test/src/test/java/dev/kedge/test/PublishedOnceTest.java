package dev.kedge.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Emitter;
import dev.kedge.Output;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Spout;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

@TopologyTest(PublishedOnceTest.Words.class)
class PublishedOnceTest {

    @Spout(name = "words", topics = "words")
    @Publish(topic = "once", exactlyOnce = true, idHeader = true)
    @Publish(topic = "again")
    @Publish(stream = "long", topic = "once")
    static class Words {
        @Read
        String read(String word, @Output("long") Emitter<String> longer) {
            if (word.length() > 3) {
                longer.emit(word + "!");
            }
            return word;
        }
    }

    @Autowired
    TestTopology topology;

    private List<String> values(String topic) {
        return topology.published(topic).stream()
                .map(record -> new String(record.raw().value(), UTF_8))
                .toList();
    }

    @Test
    void aRecordIsPublishedAtOnceAndOnlyItsPlainPublicationsAreRepeated() {
        topology.send("words", "k", "one");
        assertThat(values("once")).containsExactly("one");
        assertThat(topology.published("once").get(0).raw().key())
                .asString(UTF_8)
                .isEqualTo("k");
        assertThat(topology.published("once").get(0).raw().headers().lastHeader("kedge-tuple-id"))
                .isNotNull();
        topology.send("words", "k", "three");

        topology.redeliver();
        topology.send("words", "k", "two");

        assertThat(values("once")).containsExactlyInAnyOrder("one", "three", "three!", "three!", "two");
        assertThat(values("again")).containsExactly("one", "three", "one", "three", "two");
        assertThat(topology.pending()).isZero();
    }
}
