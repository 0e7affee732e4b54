package dev.kedge.test;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Batch;
import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Expired;
import dev.kedge.Input;
import dev.kedge.OnExpire;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Spout;
import dev.kedge.State;
import dev.kedge.Tuple;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.messaging.Message;
import org.springframework.messaging.support.MessageBuilder;

@TopologyTest({IdHeaderTest.Words.class, IdHeaderTest.Batches.class, IdHeaderTest.Timers.class})
class IdHeaderTest {

    private static final String ID = "kedge-tuple-id";

    @Spout(name = "words", topics = "words")
    @Publish(topic = "copies", idHeader = true)
    static class Words {
        @Read
        Message<String> read(String word) {
            return MessageBuilder.withPayload(word)
                    .setHeader(ID, "of another application")
                    .build();
        }
    }

    @Bolt("batches")
    @Publish(topic = "batched", idHeader = true)
    static class Batches {
        @Input(from = "words")
        @Batch(size = 2, maxWait = "1s")
        void take(List<Tuple> tuples, Emitter<String> out) {
            if (tuples.get(0).payload(Message.class).getPayload().equals("together")) {
                out.emit("all");
            } else {
                tuples.forEach(tuple -> out.anchoredTo(tuple).emit("one"));
            }
        }
    }

    @Bolt("timers")
    @Publish(topic = "expired", idHeader = true)
    static class Timers {
        @Input(from = "words")
        void start(Tuple tuple, State<Boolean> seen) {
            seen.set(true);
            seen.expireAt(tuple.eventTime().plusSeconds(1));
        }

        @OnExpire
        String end(Expired<String, Boolean> expired) {
            return expired.key();
        }
    }

    @Autowired
    TestTopology topology;

    private List<@Nullable String> idsOf(String topic) {
        return topology.published(topic).stream()
                .map(record -> record.header(ID))
                .toList();
    }

    @Test
    void aRepeatHasTheIdOfItsFirstAndAMessagesOwnIsReplaced() {
        topology.send("words", "k", "same");
        topology.send("words", "k", "same");
        topology.redeliver();

        for (String topic : List.of("copies", "batched")) {
            List<@Nullable String> ids = idsOf(topic);
            assertThat(ids.subList(0, 2)).doesNotHaveDuplicates().isEqualTo(ids.subList(2, 4));
        }
        assertThat(topology.published("copies").get(0).raw().headers().headers(ID))
                .hasSize(1);
    }

    @Test
    void eachFiringOfAKeysTimerHasItsOwnId() {
        for (int i = 0; i < 2; i++) {
            topology.send("words", "k", "word");
            topology.advance(Duration.ofMinutes(5));
        }

        assertThat(idsOf("expired")).hasSize(2).doesNotContainNull().doesNotHaveDuplicates();
    }

    @Test
    void aTupleOfAWholeBatchIsDeadLetteredWithTheRemedy() {
        topology.send("words", "k", "together");
        topology.send("words", "k", "with this");

        assertThat(topology.published("batched")).isEmpty();
        assertThat(topology.deadLetters())
                .hasSize(2)
                .allSatisfy(letter -> assertThat(letter.cause()).hasMessageContaining("anchoredTo one tuple"));
    }
}
