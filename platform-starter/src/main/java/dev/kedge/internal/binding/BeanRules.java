package dev.kedge.internal.binding;

import dev.kedge.internal.graph.Problems;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.beans.factory.support.AbstractBeanFactory;
import org.springframework.util.ClassUtils;

/** What a component must satisfy as a Spring bean: that nothing injects it, and that its proxy reaches its methods. */
final class BeanRules {

    private final TaskScope scope;
    private final ConfigurableListableBeanFactory beans;
    private final Problems problems;

    BeanRules(TaskScope scope, Problems problems) {
        this.scope = scope;
        this.beans = scope.beans();
        this.problems = problems;
    }

    void check(Declaration declaration) {
        for (String dependent : beans.getDependentBeans(declaration.beanName())) {
            problems.add(nameOf(dependent), TaskScope.injected(declaration.type()));
        }
        for (Constructor<?> constructor : declaration.type().getDeclaredConstructors()) {
            Arrays.stream(constructor.getParameterTypes())
                    .filter(scope.components()::containsValue)
                    .forEach(injected -> problems.add(declaration.component().where(), TaskScope.injected(injected)));
        }
        // It runs well for as long as no such event is published.
        TaskScope.listening(declaration.type())
                .ifPresent(listens -> problems.warn(declaration.component().where(), listens));
        Class<?> exposed = exposedType(declaration);
        if (exposed != declaration.type()) {
            declaration.operations().forEach(operation -> checkReachable(operation, exposed));
        }
    }

    /** A component that was not recognized before it was made would silently never run. */
    void checkSingletons() {
        for (String name : beans.getSingletonNames()) {
            Object bean = beans.getSingleton(name);
            if (bean != null && TaskScope.isComponent(AopUtils.getTargetClass(bean))) {
                problems.add(
                        AopUtils.getTargetClass(bean).getName(),
                        "the bean '" + name
                                + "' cannot have an instance per task. Declare this class as the return type of its @Bean method.");
            }
        }
    }

    private String nameOf(String bean) {
        Class<?> type = beans.containsBean(bean) ? beans.getType(bean) : null;
        return type == null ? bean : ClassUtils.getUserClass(type).getName();
    }

    /** The class of the proxy that Spring will put around it, found without making an instance. */
    private Class<?> exposedType(Declaration declaration) {
        Class<?> type = declaration.type();
        if (beans instanceof AbstractBeanFactory factory) {
            for (BeanPostProcessor processor : factory.getBeanPostProcessors()) {
                if (type == declaration.type()
                        && processor instanceof SmartInstantiationAwareBeanPostProcessor proxying) {
                    type = proxying.determineBeanType(type, declaration.beanName());
                }
            }
        }
        return type;
    }

    private void checkReachable(Operation operation, Class<?> proxy) {
        Method method = operation.signature().method();
        if (Modifier.isPrivate(method.getModifiers()) || Modifier.isFinal(method.getModifiers())) {
            problems.add(
                    operation.where(),
                    "Spring wraps this bean in a proxy, which cannot reach a private or final method.");
        } else if (Proxy.isProxyClass(proxy)
                && !ClassUtils.hasMethod(proxy, method.getName(), method.getParameterTypes())) {
            problems.add(
                    operation.where(),
                    "Spring wraps this bean in a proxy of its interfaces, which do not have this method."
                            + " Declare it in one, or set spring.aop.proxy-target-class=true.");
        }
    }
}
