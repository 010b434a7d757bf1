/* The elementwise functions, as kernels/portable/vector.c defines them. GLSL leaves its own
 * undefined outside their domains, and loosely bounds their errors near zero. */

float
sigmoid (float x)
{
  float small = exp (-abs (x));

  return (x < 0 ? small : 1) / (1 + small);
}

/* Abramowitz and Stegun, 7.1.26, for an @x that is not negative. */
float
complementary_erf (float x)
{
  float t = 1 / (1 + 0.3275911 * x);

  return t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429)))) * exp (-x * x);
}

float
apply (uint function, float x, float y)
{
  float t;

  switch (function)
    {
    case GGE_VK_FN_NEGATIVE: return -x;
    case GGE_VK_FN_ABS: return abs (x);
    case GGE_VK_FN_SIGN: return is_nan (x) ? x : float (x > 0) - float (x < 0);
    case GGE_VK_FN_SQUARE: return x * x;
    case GGE_VK_FN_RELU: return to_key (x) < 0 ? 0 : x;
    case GGE_VK_FN_FLOOR: return floor (x);
    case GGE_VK_FN_CEIL: return ceil (x);
    case GGE_VK_FN_ROUND: return roundEven (x);
    case GGE_VK_FN_SQRT: return x < 0 ? NAN : sqrt (x);
    case GGE_VK_FN_RSQRT: return x < 0 ? NAN : x == 0 ? 1 / x : inversesqrt (x);
    case GGE_VK_FN_RECIPROCAL: return 1 / x;
    case GGE_VK_FN_EXP: return exp (x);
    case GGE_VK_FN_LOG: return x > 0 ? (x == INFINITY ? x : log (x)) : x == 0 ? -INFINITY : NAN;
    case GGE_VK_FN_TANH:
      t = x * x;
      if (t < 0.04)
        return x * (1 + t * (-1.0 / 3 + t * (2.0 / 15 - t * (17.0 / 315))));
      t = exp (-2 * abs (x));
      return (x < 0 ? t - 1 : 1 - t) / (1 + t);
    case GGE_VK_FN_ERF:
      t = x * x;
      if (t < 0.1)
        return 1.128379167 * x * (1 + t * (-1.0 / 3 + t * (0.1 + t * (-1.0 / 42 + t / 216))));
      t = 1 - complementary_erf (abs (x));
      return x < 0 ? -t : t;
    case GGE_VK_FN_SIGMOID: return sigmoid (x);
    case GGE_VK_FN_SOFTPLUS:
      t = exp (-abs (x));
      return (x < 0 ? 0 : x) + (t < 0.05 ? t * (1 - t * (0.5 - t * (1.0 / 3 - t * (0.25 - t * 0.2)))) : log (1 + t));
    case GGE_VK_FN_ISNAN: return float (is_nan (x));
    case GGE_VK_FN_ISINF: return float (magnitude_bits (x) == 0x7f800000u);
    case GGE_VK_FN_ADD: return x + y;
    case GGE_VK_FN_SUBTRACT: return x - y;
    case GGE_VK_FN_MULTIPLY: return x * y;
    case GGE_VK_FN_DIVIDE: return x / y;
    case GGE_VK_FN_POWER:
      if (y == 0 || x == 1 || x == -1 && abs (y) == INFINITY)
        return 1;
      if (y == 2 || y == 3 || is_nan (x) || is_nan (y))
        return x * x * (y == 2 ? 1 : y == 3 ? x : y);
      t = exp2 (y * (x == 0 ? -INFINITY : abs (x) == INFINITY ? INFINITY : log2 (abs (x))));
      if (y != floor (y))
        return x < 0 && x != -INFINITY ? NAN : t;
      return floatBitsToInt (x) < 0 && 0.5 * y != floor (0.5 * y) ? -t : t;
    case GGE_VK_FN_MAXIMUM: return to_key (x) > to_key (y) ? x : y;
    case GGE_VK_FN_MINIMUM: return to_key (-x) > to_key (-y) ? x : y;
    case GGE_VK_FN_EQUAL: return float (x == y);
    case GGE_VK_FN_NOT_EQUAL: return float (!(x == y));
    case GGE_VK_FN_LESS: return float (x < y);
    case GGE_VK_FN_LESS_EQUAL: return float (x <= y);
    case GGE_VK_FN_GREATER: return float (x > y);
    case GGE_VK_FN_GREATER_EQUAL: return float (x >= y);

    /* These are x times a gate that vanishes towards -inf, where the product would be NaN. */
    case GGE_VK_FN_SILU:
      t = sigmoid (x);
      break;
    case GGE_VK_FN_GELU_TANH:
      t = sigmoid (x * (1.59576912 + 0.0713548163 * (x * x)));
      break;
    default:
      t = 0.5 * complementary_erf (0.707106781 * abs (x));
      t = x < 0 ? t : 1 - t;
    }
  return t == 0 ? 0 : x * t;
}
