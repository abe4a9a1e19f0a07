import jax
import jax.numpy as jnp


def mlp(x, w1, b1, w2):
    return jax.nn.relu(x @ w1 + b1) @ w2


shapes = [(64, 256), (256, 512), (512,), (512, 10)]
arguments = [jax.ShapeDtypeStruct(shape, jnp.float32) for shape in shapes]
print(jax.jit(mlp).lower(*arguments).as_text(), end="")
