package dev.kedge.internal.assembly;

import dev.kedge.CustomGrouping;
import dev.kedge.Source;
import dev.kedge.internal.binding.Declaration;
import dev.kedge.internal.binding.Declarations;
import dev.kedge.internal.binding.Operation;
import dev.kedge.internal.binding.SourceFeed;
import dev.kedge.internal.engine.Handler;
import dev.kedge.internal.engine.TaskFactory;
import dev.kedge.internal.engine.TaskLimits;
import dev.kedge.internal.graph.Component;
import dev.kedge.internal.graph.Edge;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.springframework.beans.factory.config.AutowireCapableBeanFactory;
import org.springframework.util.ReflectionUtils;

/** The parts that the application's beans supply by themselves: sources, handlers, ticks and custom groupings. */
final class BeanTaskFactory implements TaskFactory {

    private final RunContext run;
    private final Declarations declarations;
    private final AutowireCapableBeanFactory beans;

    BeanTaskFactory(RunContext run, AutowireCapableBeanFactory beans) {
        this.run = run;
        this.declarations = run.definition().declarations();
        this.beans = beans;
    }

    @Override
    public OfSpout<?> spout(Component spout, int task) {
        if (run.instance(spout.name(), task) instanceof Source<?> source) {
            return new OfSpout<>(
                    new SourceFeed<>(
                            source,
                            spout,
                            task,
                            feedsState(spout) || feedsPublishedIds(spout),
                            run.definition().scheduler()),
                    null,
                    run.definition().retry(spout.name()));
        }
        throw withoutKafka(spout);
    }

    private boolean feedsState(Component spout) {
        return declarations.components().stream()
                .filter(bolt -> declarations.topology().namesAbove(bolt.name()).contains(spout.name()))
                .flatMap(bolt -> StatefulBolts.guarded(bolt).stream())
                .findAny()
                .isPresent();
    }

    private boolean feedsPublishedIds(Component spout) {
        return declarations.publications().stream()
                .filter(PublishedIds::areNeededBy)
                .anyMatch(each ->
                        declarations.topology().namesAbove(each.edge().source()).contains(spout.name()));
    }

    @Override
    public OfBolt bolt(Component bolt, int task) {
        String name = bolt.name();
        Declaration declaration = declarations.find(name).orElseThrow(() -> withoutKafka(bolt));
        Map<Operation, Handler> byOperation = new HashMap<>();
        Map<Edge, Handler> handlers = new HashMap<>();
        for (Edge edge : run.engine().topology().inputsOf(name)) {
            declaration
                    .handlerOf(edge)
                    .ifPresent(operation -> handlers.put(
                            edge, byOperation.computeIfAbsent(operation, each -> run.handler(name, each, task))));
        }
        List<Ticker> tickers = declaration.operations(Operation.Role.TICK).stream()
                .map(tick ->
                        new Ticker(tick.where(), Objects.requireNonNull(tick.period()), run.invoker(name, tick, task)))
                .toList();
        return new OfBolt(handlers, tickers);
    }

    private static IllegalStateException withoutKafka(Component component) {
        return new IllegalStateException(
                component.where() + " needs Kafka, but Spring Boot's KafkaAutoConfiguration is excluded");
    }

    @Override
    public CustomGrouping grouping(Edge edge) {
        CustomGrouping grouping =
                beans.createBean(Objects.requireNonNull(declarations.groupings().get(edge)));
        run.onClose(() -> beans.destroyBean(grouping));
        return grouping;
    }

    @Override
    public TaskLimits limits(Component component) {
        return run.definition().settings().limits(component.name());
    }

    /** What a task keeps in a {@code ThreadLocal} from one call to the next would be lost if it moved. */
    @Override
    public boolean keepsThreads(Component component) {
        List<Field> locals = new ArrayList<>();
        declarations
                .find(component.name())
                .ifPresent(declared -> ReflectionUtils.doWithFields(
                        declared.type(), locals::add, field -> ThreadLocal.class.isAssignableFrom(field.getType())));
        return !locals.isEmpty();
    }
}
