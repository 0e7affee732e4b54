package dev.kedge.internal.observe;

import java.util.Objects;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.InvocationContext;
import org.springframework.boot.actuate.endpoint.OperationArgumentResolver;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;

/** Lets an operation take {@link Parameters}. Actuator itself drops whatever a method does not name. */
public final class ParametersAdvisor implements OperationInvokerAdvisor {

    @Override
    public OperationInvoker apply(
            EndpointId endpoint, OperationType type, OperationParameters declared, OperationInvoker invoker) {
        if (declared.stream().noneMatch(parameter -> parameter.getType() == Parameters.class)) {
            return invoker;
        }
        return context -> {
            Parameters parameters = new Parameters(context.getArguments());
            declared.stream()
                    .filter(parameter -> parameter.getAnnotation(Selector.class) != null)
                    .forEach(selector -> parameters.ignore(selector.getName()));
            // Spring Security's token.
            parameters.ignore("_csrf");
            return invoker.invoke(new InvocationContext(
                    Objects.requireNonNull(context.resolveArgument(SecurityContext.class)),
                    context.getArguments(),
                    OperationArgumentResolver.of(Parameters.class, () -> parameters)));
        };
    }
}
