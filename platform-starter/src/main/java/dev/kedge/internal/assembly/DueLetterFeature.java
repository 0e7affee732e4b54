package dev.kedge.internal.assembly;

import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.spi.LetterStore;
import dev.kedge.internal.window.DueLetters;
import dev.kedge.internal.window.StatefulBolt;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import tools.jackson.databind.json.JsonMapper;

/** The dead letters of windows and timers. It comes right after {@link StateFeature}, whose feeds it needs unwrapped. */
public final class DueLetterFeature implements Feature {

    private final Supplier<@Nullable StateFeature> state;
    private final Supplier<JsonMapper> mapper;
    private volatile Map<String, DueLetters> bySpout = Map.of();

    public DueLetterFeature(Supplier<@Nullable StateFeature> state, Supplier<JsonMapper> mapper) {
        this.state = state;
        this.mapper = mapper;
    }

    @Override
    public void attach(Engine engine, TopologyDefinition definition) {
        StateFeature feature = state.get();
        if (feature == null) {
            return;
        }
        Map<String, DueLetters> made = new HashMap<>();
        for (StatefulBolt bolt : feature.bolts()) {
            if (bolt.closer() != null) {
                made.put(
                        StatefulBolt.dueEdge(bolt.component()).source(),
                        new DueLetters(feature.storage().orElseThrow(), bolt, mapper.get()));
            }
        }
        bySpout = made;
    }

    @Override
    public Optional<LetterStore> lettersOf(String spout, TopologyDefinition definition) {
        return Optional.ofNullable(bySpout.get(spout));
    }

    @Override
    public TaskFactory open(TaskFactory earlier, RunContext run) {
        if (bySpout.isEmpty()) {
            return earlier;
        }
        Executor writer = run.definition().scheduler().isThreaded() ? threadFor(run) : Runnable::run;
        return new ForwardingTaskFactory(earlier) {
            @Override
            public OfSpout<?> spout(Component spout, int task) {
                OfSpout<?> parts = super.spout(spout, task);
                DueLetters letters = bySpout.get(spout.name());
                if (letters != null) {
                    letters.noteFailuresOf(parts.feed(), writer);
                }
                return parts;
            }
        };
    }

    private static Executor threadFor(RunContext run) {
        CustomizableThreadFactory threads = new CustomizableThreadFactory("kedge-due-letters-");
        threads.setDaemon(true);
        ExecutorService writer = Executors.newSingleThreadExecutor(threads);
        run.onClose(writer::shutdownNow);
        return writer;
    }
}
