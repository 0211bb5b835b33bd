#pragma once

// For the formats that a browser shows.

#include <string>
#include <string_view>

namespace caliq {

/// Any bytes as text in XML or HTML, between tags or in an attribute.
std::string markup_text(std::string_view text);

/// The files in query/output/web/, which the build turns into these.
namespace web {
extern const std::string_view flame_css, flame_js, report_css, report_js, report_html;
extern const std::string_view report_charts_js, report_table_js;
}  // namespace web

}  // namespace caliq
