package dev.kedge.autoconfigure;

import dev.kedge.Source;
import dev.kedge.SourceEmitter;
import dev.kedge.Spout;
import dev.kedge.internal.scheduler.VirtualScheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/** Small applications around a source of words. */
final class Applications {

    private Applications() {}

    /** What the source has to emit, and what the bolts have seen. */
    static final class Journal {
        final Queue<String> toEmit = new ConcurrentLinkedQueue<>();
        final List<Object> seen = new CopyOnWriteArrayList<>();
        final List<Object> acked = new CopyOnWriteArrayList<>();
        final Map<Object, Throwable> failed = new ConcurrentHashMap<>();
    }

    @Spout("words")
    static class Words implements Source<String> {

        private final Journal journal;

        Words(Journal journal) {
            this.journal = journal;
        }

        @Override
        public void next(SourceEmitter<String> out) {
            String word = journal.toEmit.poll();
            if (word != null) {
                out.emit(word, word);
            }
        }

        @Override
        public void ack(Object messageId) {
            journal.acked.add(messageId);
        }

        @Override
        public void fail(Object messageId, Throwable cause) {
            journal.failed.put(messageId, cause);
        }
    }

    static ApplicationContextRunner bare() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(KedgeAutoConfiguration.class, AopAutoConfiguration.class))
                .withPropertyValues("spring.application.name=test");
    }

    static ApplicationContextRunner onThreads(Class<?>... components) {
        return bare().withBean(Journal.class).withUserConfiguration(Words.class).withUserConfiguration(components);
    }

    static ApplicationContextRunner onVirtualClock(Class<?>... components) {
        return onThreads(components).withBean(VirtualScheduler.class, () -> new VirtualScheduler(1, Instant.EPOCH));
    }

    /** Emits the words, and lets two virtual seconds pass. */
    static Journal send(ApplicationContext context, String... words) {
        Journal journal = context.getBean(Journal.class);
        journal.toEmit.addAll(List.of(words));
        context.getBean(VirtualScheduler.class).advance(Duration.ofSeconds(2));
        return journal;
    }
}
