int argmin(const float *a, int n) {
  float best = a[0];
  int at = 0;
  for (int i = 1; i < n; i++)
    if (a[i] < best) {
      best = a[i];
      at = i;
    }
  return at;
}
