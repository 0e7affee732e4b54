package dev.kedge.internal.kafka;

import static dev.kedge.internal.kafka.App.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kedge.Bolt;
import dev.kedge.Emitter;
import dev.kedge.Input;
import dev.kedge.Publish;
import dev.kedge.Read;
import dev.kedge.Source;
import dev.kedge.SourceEmitter;
import dev.kedge.Spout;
import dev.kedge.internal.kafka.App.Replica;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.beans.factory.annotation.Autowired;

/** No application here has a store. */
class IdHeaderTest extends WithHops {

    record Word(String text) {}

    @Spout(name = "${spout:in}", formerly = "in", topics = "${in}")
    static class Lines {
        @Read
        void read(String line, Emitter<Word> out) {
            Pattern.compile(" ").splitAsStream(line).map(Word::new).forEach(out::emit);
        }
    }

    @Bolt(name = "${bolt:copy}", formerly = "copy")
    @Publish(topic = "${out}", idHeader = true)
    static class Copy {
        @Autowired
        Probe probe;

        @Input(from = "${spout:in}", groupBy = "text")
        String copy(Word word) {
            probe.action.accept(word.text());
            return word.text();
        }
    }

    /** As the value and the header. */
    private List<String> awaitPublished(int count) {
        return eventually().until(() -> app.topics.read(app.out), records -> records.size() == count).stream()
                .map(record -> new String(record.value(), UTF_8) + " " + header(record, "kedge-tuple-id"))
                .toList();
    }

    @BrokerTest
    void aTupleHasOneIdThroughAReplayedLetterARenameAndAHopAndAnotherApplicationGivesAnother() {
        app.partitions(1).send(0, "a a b");
        app.with("kedge.distributed=false");
        try (Replica first = app.start(Probe.rejecting("b"::equals), Lines.class, Copy.class)) {
            app.awaitNoLag();
            assertThat(awaitPublished(2)).doesNotHaveDuplicates();
            assertThat(first.operations().replayDeadLetters("in")).isOne();
            eventually().until(() -> app.topics.read(app.dlt).size() == 2);
            assertThat(Set.copyOf(awaitPublished(4))).hasSize(2);
        }

        app.with("spout=lines", "bolt=renamed", "kedge.distributed=true", "kedge.components.renamed.parallelism=2");
        try (Replica second = app.start(Lines.class, Copy.class)) {
            assertThat(second.operations().replayDeadLetters("lines")).isOne();
            assertThat(Set.copyOf(awaitPublished(7))).hasSize(3);
        }

        app.with("kedge.name=" + app.name + "-other", "kedge.distributed=false").start(Lines.class, Copy.class);
        assertThat(Set.copyOf(awaitPublished(10))).hasSize(6);
    }

    @Spout("objects")
    @Publish(topic = "${out}", idHeader = true)
    static class Unprintable implements Source<String> {
        private boolean done;

        @Override
        public void next(SourceEmitter<String> out) {
            if (!done) {
                done = true;
                try {
                    out.emit("a", new Object());
                } catch (IllegalArgumentException e) {
                    out.emit(String.valueOf(e.getMessage()), "refusal");
                }
            }
        }
    }

    @BrokerTest
    void aSourcesMessageIdMustHaveAText() {
        app.start(Unprintable.class);

        assertThat(awaitPublished(1).get(0)).contains("has no toString of its own");
    }
}
