/**
 * Annotations that declare what a tool does to the world. A tool is a method with LangChain4j's or Spring AI's
 * {@code @Tool}, which gives its name and description, and one of {@link ReadOnly}, {@link SideEffect} and
 * {@link Idempotent}. The rest of this page gives the finer rules for a tool's signature. The processor or
 * {@code Belay.Builder.build()} reports a breach, with its fix.
 *
 * <h2>Methods</h2>
 *
 * <p>A tool may not be private, static or generic, be in a private class, name a private type, or throw
 * {@code Throwable}. It may not return a plain {@code Future}, a {@code Publisher} or another lazy type, since its work
 * would be reported before it is done. Its name has at most 64 characters, all of which providers must accept, and may
 * not be {@code check_operation}, {@code repeat_operation} or {@code withdraw_operation}.
 *
 * <h2>Parameters</h2>
 *
 * <ul>
 *   <li>A description comes from {@code @P}, {@code @Description}, {@code @JsonPropertyDescription} or Spring AI's
 *       {@code @ToolParam}. The last also gives {@code required}, and may be on a field or a record component.
 *   <li>{@code BigDecimal} and {@code BigInteger} are strings of digits in the schema, because providers round numbers
 *       through a double. A {@code byte[]} is a base64 string. {@code char}, {@code UUID}, {@code URI},
 *       {@code Currency}, {@code Locale} and {@code java.time} values are strings too. Times are ISO 8601, unless a
 *       {@code @JsonFormat} on the value itself gives a pattern, which is then the only form accepted.
 *   <li>An enum has its constants' names, or what {@code @JsonProperty}, {@code @JsonValue} or {@code @EnumNaming}
 *       makes of them.
 *   <li>A map's keys may be strings, enums, integers, or the scalar types that are written as strings. They are read
 *       like values, so two spellings of one key, such as {@code "1"} and {@code "01"}, are refused.
 *   <li>Records and beans may be generic or recursive. They follow {@code @JsonProperty}, {@code @JsonAlias},
 *       {@code @JsonNaming}, {@code @JsonIgnore}, {@code @JsonIgnoreProperties}, {@code @JsonIncludeProperties} and
 *       {@code @JsonCreator}. A class with {@code @JsonValue} or a delegating creator stands for the value that it
 *       wraps.
 *   <li>A sealed type is an {@code anyOf} whose subtypes are told apart by {@code "type"} and the simple class name, in
 *       any letter case and position. With {@code @JsonTypeInfo(use = NAME)} and {@code @JsonSubTypes}, Jackson's own
 *       rules apply. No input can name a class to load.
 *   <li>These types are refused: {@code Object}, {@code JsonNode}, {@code Date}, raw types, unbounded wildcards, an
 *       abstract type with no closed set of subtypes, and a class with no usable constructor. So are
 *       {@code @JsonUnwrapped}, {@code @JsonAnySetter}, {@code @JsonBackReference}, {@code @JsonIdentityInfo},
 *       {@code @JacksonInject}, and a custom deserializer on anything but a {@code String}.
 *   <li>A {@code @ToolMemoryId} is stored with the arguments. Declare it with its own type unless the id is a
 *       {@code String}, {@code Integer}, {@code Long}, {@code UUID} or {@code Caller}. When a program calls the tool,
 *       it is the conversation's id.
 *   <li>Only a read may take {@code InvocationParameters} or Spring AI's {@code ToolContext}, because a side effect may
 *       run later from the ledger. They are empty when a program calls the tool. {@code InvocationContext} is refused.
 * </ul>
 *
 * <h2>Null</h2>
 *
 * <p>Null reaches the tool, and makes a different call, wherever the tool can tell it from an absent value.
 *
 * <ul>
 *   <li>For an optional parameter, record component or creator parameter, an {@code Optional} or a primitive, null is
 *       the same as absent.
 *   <li>A bean's optional property gets the null if that changes the bean, because the field has a default or the
 *       setter or builder notes the call. To find out, Belay makes one bean at start-up and gives it a null. A bean
 *       that has only a {@code @JsonCreator} gets every null for its setters. To keep a default, use
 *       {@code @JsonSetter(nulls = Nulls.SKIP)}.
 *   <li>Raw JSON, such as the arguments of an MCP tool or a {@code ToolSet}, keeps its nulls at any depth. For an MCP
 *       tool, null is absent if the property is optional and its schema refuses null.
 *   <li>A list's element or a map's value may be null only if it is {@code Optional}, {@code @Nullable} or raw JSON.
 *   <li>A {@code ToolDefinition}'s schema can also allow null for an element, a required property or a parameter with a
 *       default. It does so through {@code type}, {@code enum}, {@code const}, {@code anyOf}, {@code oneOf} or
 *       {@code "nullable": true}.
 * </ul>
 *
 * <h2>Constraints</h2>
 *
 * <ul>
 *   <li>Jakarta's own constraints in the default group become schema keywords, or sentences in the description. A
 *       custom one is enforced but not shown, so describe it in {@code @P}.
 *   <li>Put a bean's constraints on its fields or getters. One on a setter's or a creator's parameter fails at
 *       start-up.
 *   <li>When part of the input cannot be read, the rest is still validated, so constructors and validators may see null
 *       in place of a bad value. A constraint across values waits until all of them can be read.
 *   <li>What a constructor or a validator throws refuses the call, and the exception's message is not shown.
 *   <li>Messages are in English, and no expression language is evaluated, even in text that a validator builds at run
 *       time. The list of problems is cut at about 16,000 characters.
 *   <li>A constraint on a type argument, as in {@code List<@Positive Integer>}, is enforced. Start-up refuses one that
 *       the validator would never see: inside a wildcard's bound (in Kotlin, add {@code @JvmSuppressWildcards}), on an
 *       array's elements (use a {@code List}), or on the outermost type alone, as in Kotlin's
 *       {@code count: @Positive Int} (put it before the declaration).
 *   <li>Before JDK 22, javac hides the type annotations of a class in a jar from processors, and kapt's stubs leave
 *       them out too. A constraint on a type argument is then enforced but is not in the schema. In such a jar, Belay
 *       reads a property's {@code @Nullable} at start-up, and a {@code @Nullable} element must not be null.
 * </ul>
 *
 * <h2>Jackson 3</h2>
 *
 * <ul>
 *   <li>The annotations of {@code com.fasterxml.jackson.annotation}, which both versions share, are honoured.
 *   <li>So are Jackson 3's {@code @JsonNaming} and {@code @EnumNaming} with one of Jackson's own strategies, its
 *       builders, and its {@code JsonNode} anywhere in a result.
 *   <li>Jackson 3 runs the class that its {@code @JsonSerialize} or {@code @JsonDeserialize} names in one of {@code using},
 *       {@code converter}, {@code contentUsing} and {@code contentConverter}. That class needs a constructor with no
 *       parameters. An object that a serializer passes on is masked like the rest. For a collection, annotate the
 *       property and not the class. In an argument, only a {@code String} may have a deserializer, as with Jackson 2.
 *   <li>Any other use of an annotation of {@code tools.jackson.databind.annotation} is refused, even if it is inherited or
 *       bundled. Put {@code @Sensitive} or {@code @JsonIgnore} beside it, or Jackson 2's annotation of the same name
 *       with the same attributes. On a tool's own method or parameter, convert the value in the tool instead.
 *   <li>Any other type of Jackson 3 is refused, as is a class that extends or implements one.
 *   <li>Start-up refuses what the declared types show. A class that turns up only at run time, behind {@code Object} or
 *       as a subclass, gives {@code INVALID_OUTPUT} and no output, and the log names the fix.
 * </ul>
 *
 * <h2>Inheritance and proxies</h2>
 *
 * <ul>
 *   <li>An override with no annotations keeps the tool's name, parameter names, subjects, effect and options.
 *   <li>An override that declares an effect replaces the inherited one. One that adds only {@code @Idempotent} keeps
 *       the inherited options of {@code @SideEffect}.
 *   <li>An abstract class or an interface may use type variables in its tools. Each subtype that fixes them gets a
 *       wrapper.
 *   <li>A JDK proxy or a decorator shows only its interfaces. So a class may not change the effect or the
 *       {@code finalAfter} of an interface's tool, or add an {@code @Undoes}, an {@code @OperationKey}, a
 *       {@code @Subject}, a {@code @Sensitive} or a constraint to it. Declare those on the interface or a subinterface.
 *   <li>An anonymous class, a local class or a lambda may implement or override tools. It cannot add a tool or change
 *       an effect, because no processor sees it.
 *   <li>The parameter names of tools in a jar come from their own wrapper. If Belay's processor did not compile that
 *       jar, it needs {@code -g} or {@code -parameters}.
 * </ul>
 */
@NullMarked
package dev.belay.annotations;

import org.jspecify.annotations.NullMarked;
