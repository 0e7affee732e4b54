package dev.kedge.internal.assembly;

import dev.kedge.internal.binding.Invoker;
import dev.kedge.internal.binding.Operation;
import dev.kedge.internal.binding.TaskScope;
import dev.kedge.internal.engine.Engine;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.Observer;
import dev.kedge.internal.engine.RateLimiter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One start of the topology: its tasks' instances, and all that must be closed when it has stopped. */
public final class RunContext {

    private static final Logger LOG = LoggerFactory.getLogger(RunContext.class);

    private final TopologyDefinition definition;
    private final Engine engine;
    private final TaskScope scope;
    private final Map<List<Object>, Object> instances = new HashMap<>();
    private final Deque<AutoCloseable> closing = new ArrayDeque<>();
    private Map<String, Map<Operation, RateLimiter>> limiters = Map.of();
    private Observer observer = Observer.NONE;

    RunContext(TopologyDefinition definition, Engine engine, TaskScope scope) {
        this.definition = definition;
        this.engine = engine;
        this.scope = scope;
    }

    public TopologyDefinition definition() {
        return definition;
    }

    public Engine engine() {
        return engine;
    }

    /** The task's own bean. */
    public Object instance(String component, int task) {
        String beanName = definition.declarations().get(component).beanName();
        return instances.computeIfAbsent(
                List.of(component, task), key -> scope.newInstance(beanName, destroy -> onClose(destroy::run)));
    }

    public Invoker invoker(String component, Operation operation, int task) {
        return new Invoker(
                operation.signature(),
                engine.topology().component(component),
                instance(component, task),
                scope.warnings());
    }

    /** Runs the method as it is declared, with nothing around it but its rate limit. */
    public Handler handler(String component, Operation operation, int task) {
        return new Handler(
                invoker(component, operation, task),
                operation.mode(),
                definition.retry(component, operation),
                operation.batching(),
                null,
                limiters.getOrDefault(component, Map.of()).get(operation));
    }

    /** Sets the rate limits, by bolt and method, before any handler is made. */
    void limitWith(Map<String, Map<Operation, RateLimiter>> given) {
        limiters = given;
    }

    /** Closed after the drain, or when the start fails; the last to be added first. */
    public synchronized void onClose(AutoCloseable resource) {
        closing.push(resource);
    }

    /** Sets the engine's one observer. */
    public void observeWith(Observer given) {
        observer = given;
    }

    Observer observer() {
        return observer;
    }

    synchronized void close() {
        for (AutoCloseable resource = closing.poll(); resource != null; resource = closing.poll()) {
            try {
                resource.close();
            } catch (Exception e) {
                LOG.warn("A part of the topology failed to close", e);
            }
        }
    }
}
