package dev.kedge.internal.binding;

import dev.kedge.Bolt;
import dev.kedge.InvalidTopologyException;
import dev.kedge.Spout;
import dev.kedge.internal.spi.Warnings;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ObjectFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.Scope;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.EventListener;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Puts every spout and bolt in a scope of its own, so that each task gets a new instance, which is destroyed when its
 * run ends. A prototype would get no {@code @PreDestroy}, and a {@code @Bean} method ignores the scope of a class.
 */
public final class TaskScope implements BeanFactoryPostProcessor, Scope, DisposableBean {

    private static final String NAME = "kedge-task";

    private final Map<String, Class<?>> components = new LinkedHashMap<>();

    @SuppressWarnings("ThreadLocalUsage") // Each application context has a scope, and requests, of its own.
    private final ThreadLocal<@Nullable Request> request = new ThreadLocal<>();

    private final List<Runnable> strays = new CopyOnWriteArrayList<>();
    private @Nullable ConfigurableListableBeanFactory beans;
    private volatile boolean sealed;

    private record Request(String beanName, Consumer<Runnable> destruction) {}

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory factory) {
        beans = factory;
        factory.registerScope(NAME, this);
        for (String name : factory.getBeanDefinitionNames()) {
            Class<?> type = factory.getBeanDefinition(name).isAbstract() ? null : factory.getType(name, false);
            if (type != null && isComponent(type)) {
                factory.getBeanDefinition(name).setScope(NAME);
                components.put(name, ClassUtils.getUserClass(type));
            }
        }
    }

    public static boolean isComponent(Class<?> type) {
        return AnnotatedElementUtils.hasAnnotation(type, Spout.class)
                || AnnotatedElementUtils.hasAnnotation(type, Bolt.class);
    }

    static String injected(Class<?> component) {
        return "it injects " + component.getName()
                + ", which has an instance for each task. Move what they share into a plain bean.";
    }

    /** What is wrong, if Spring would ask for the component in order to give it an event. */
    static Optional<String> listening(Class<?> component) {
        boolean listens = ApplicationListener.class.isAssignableFrom(component)
                || Arrays.stream(ReflectionUtils.getUniqueDeclaredMethods(component))
                        .anyMatch(method -> AnnotatedElementUtils.hasAnnotation(method, EventListener.class));
        return listens
                ? Optional.of(
                        "it has an @EventListener or is an ApplicationListener, but it has an instance for each task,"
                                + " so Spring cannot give it an event. Listen in a plain bean, and inject that.")
                : Optional.empty();
    }

    /** The classes of the components, by bean name. */
    public Map<String, Class<?>> components() {
        return Collections.unmodifiableMap(components);
    }

    ConfigurableListableBeanFactory beans() {
        return Objects.requireNonNull(beans);
    }

    public Warnings warnings() {
        return beans().getBean(Warnings.class);
    }

    /** Makes an instance for a task, and passes on what will destroy it. */
    public Object newInstance(String beanName, Consumer<Runnable> destruction) {
        sealed = true;
        request.set(new Request(beanName, destruction));
        try {
            return beans().getBean(beanName);
        } finally {
            request.remove();
        }
    }

    /**
     * Before the first task is made, a bean that asks for a component gets one that never runs. Start-up then reaches
     * validation, which reports it along with every other problem.
     */
    @Override
    public Object get(String name, ObjectFactory<?> factory) {
        Request asked = request.get();
        if (sealed && (asked == null || !asked.beanName().equals(name))) {
            Class<?> wanted = Objects.requireNonNull(components.get(name));
            Optional<String> listens = asked == null ? listening(wanted) : Optional.empty();
            if (listens.isPresent()) {
                throw new InvalidTopologyException(List.of(wanted.getName() + ": " + listens.get()));
            }
            String asker = asked == null
                    ? "A bean"
                    : Objects.requireNonNull(components.get(asked.beanName())).getName();
            throw new InvalidTopologyException(List.of(asker + ": " + injected(wanted)));
        }
        return factory.getObject();
    }

    @Override
    public void registerDestructionCallback(String name, Runnable callback) {
        Request asked = request.get();
        if (asked == null) {
            strays.add(callback);
        } else {
            asked.destruction().accept(callback);
        }
    }

    @Override
    public @Nullable Object remove(String name) {
        return null;
    }

    @Override
    public void destroy() {
        strays.forEach(Runnable::run);
    }
}
